import { CalendarClock, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useCaller } from "@/components/access/caller";
import { usePerform } from "@/components/live/use-perform";
import { DisableDialog } from "@/components/schedules/disable-dialog";
import { ActionButton } from "@/components/ui/button";
import { useDialogs } from "@/components/ui/dialog-host";
import { Menu, MenuItem } from "@/components/ui/menu";
import { pauseQueue, resumeQueue } from "@/server/actions/queues";
import type { ViewData } from "@/server/views/index";

type Queue = ViewData<"queues">[number];
/** Null for none. */
type PauseState = { note?: string | null; until?: string | null } | null;

export function PauseButtons({
  queue: { name, paused, pausedNote, pausedUntil },
}: {
  queue: Queue;
}): ReactNode {
  const perform = usePerform();
  const { actor } = useCaller();
  const { open } = useDialogs();

  function change(
    to: PauseState,
    from: PauseState = paused ? { note: pausedNote, until: pausedUntil } : null,
  ): Promise<boolean> {
    const state = {
      paused: to !== null,
      pausedBy: actor,
      pausedNote: to?.note ?? null,
      pausedUntil: to?.until ?? null,
    };
    return perform({
      verb: `${to ? "pause" : "resume"} ${name}`,
      send: (ticket) => (to ? pauseQueue(ticket, name, to) : resumeQueue(ticket, name)),
      expected: {
        queues: (queues) => queues.map((queue) => (queue.name === name ? { ...queue, ...state } : queue)),
      },
      onDone: () =>
        toast.success(`${to ? "Paused" : "Resumed"} ${name}`, {
          action: { label: "Undo", onClick: () => change(from, to) },
        }),
    });
  }

  const pauseWithNote = (): void =>
    open(
      <DisableDialog
        of="queue"
        subject={name}
        current={{ disabledNote: pausedNote, disabledUntil: pausedUntil }}
        hasNextTick={false}
        onDisable={({ note, until }) => change({ note, until })}
      />,
    );

  return (
    <div className="flex items-center justify-end gap-1.5">
      <ActionButton
        small
        icon={paused ? Play : Pause}
        className="w-21"
        action={() => change(paused ? null : {})}
      >
        {paused ? "Resume" : "Pause"}
      </ActionButton>
      <Menu small variant="ghost" label={`More actions for ${name}`}>
        <MenuItem icon={CalendarClock} onSelect={pauseWithNote}>
          {paused ? "Change the note or the end…" : "Pause with a note or an end…"}
        </MenuItem>
      </Menu>
    </div>
  );
}
