"use client";

import { Info } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { Changes } from "@/components/audit/changes";
import { useLiveView } from "@/components/live/use-live-view";
import { paths } from "@/components/paths";
import { Missing } from "@/components/shell/missing";
import { Button, ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { PageHeader } from "@/components/ui/page-header";
import type { Snapshot } from "@/server/views/index";
import { Preview } from "./preview";
import { JobSection, PolicySection, TimingSection } from "./sections";
import { useEditor, type Editor } from "./use-editor";

function Obstacles({ editor: { theirChanges, failure, catchUp } }: { editor: Editor }): ReactNode {
  if (!theirChanges) {
    return (
      failure && (
        <Callout role="alert" tone="danger" title="It was not saved">
          {failure}
        </Callout>
      )
    );
  }
  const ways = (
    <div className="flex gap-2">
      <Button small onClick={() => catchUp(true)}>
        Keep my edits
      </Button>
      <Button small onClick={() => catchUp(false)}>
        Take theirs
      </Button>
    </div>
  );
  return (
    <Callout role="alert" tone="danger" title="Someone else changed it while you were editing" action={ways}>
      <Changes changes={theirChanges} />
    </Callout>
  );
}

export function EditorPage({ initial }: { initial: Snapshot<"editor"> }): ReactNode {
  const { schedule, jobTypes, usualDurationMs } = useLiveView(initial).data;
  const form = useRef<HTMLFormElement>(null);
  const editor = useEditor(schedule, () =>
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus(),
  );
  if (initial.data.schedule && !schedule) return <Missing what="schedule" />;

  const declared = schedule?.declared ?? false;
  const parent = schedule
    ? { label: schedule.name, href: paths.schedule(schedule.name) }
    : { label: "Recurring jobs", href: "/recurring" };

  return (
    <>
      <PageHeader title={schedule ? "Edit recurring job" : "New recurring job"} parent={parent} />
      {declared && (
        <Callout tone="neutral" icon={Info} title="It is declared in the config or the schedules file">
          A new cron or zone is kept as an override, which survives deploys and can be reverted. Change
          anything else where it is declared.
        </Callout>
      )}
      <form
        ref={form}
        className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_28rem]"
        onSubmit={(event) => {
          event.preventDefault();
          editor.save();
        }}
      >
        <TimingSection editor={editor} />
        <div className="flex flex-col gap-4 lg:sticky lg:top-16 lg:row-span-4">
          <Preview editor={editor} stored={schedule} usualDurationMs={usualDurationMs} />
        </div>
        <JobSection editor={editor} declared={declared} jobTypes={jobTypes} isNew={!schedule} />
        <PolicySection editor={editor} declared={declared} />
        <div className="sticky bottom-0 -my-3 flex flex-col gap-3 bg-canvas py-3">
          <Obstacles editor={editor} />
          <div className="flex justify-end gap-2">
            <ButtonLink href={parent.href}>Cancel</ButtonLink>
            <Button type="submit" variant="primary" busy={editor.saving}>
              {schedule ? (declared ? "Save override" : "Save") : "Create"}
            </Button>
          </div>
        </div>
      </form>
    </>
  );
}
