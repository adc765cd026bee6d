import { useState, type ReactNode } from "react";
import { useDraft } from "@/components/live/use-draft";
import { Dialog } from "@/components/ui/dialog";
import { Choice, TextField } from "@/components/ui/field";
import { currentTime, useViewerZone } from "@/components/ui/time/clock";
import { localText, msOf } from "@/components/ui/time/format";
import { keysOf } from "@/components/ui/words";
import type { DisableOptions } from "@/server/actions/schedules";

const hourMs = 3_600_000;

const wordings = {
  schedule: {
    verb: "Disable",
    effect: "Ticks are recorded as Skipped, and are not made up afterwards.",
    never: "Until it is enabled again",
  },
  queue: {
    verb: "Pause",
    effect: "No node starts its jobs. They wait, and running ones go on.",
    never: "Until it is resumed",
  },
};

const timedEnds = {
  nextTick: "Until after the next tick",
  hour: "For 1 hour",
  day: "For 24 hours",
  time: "Until a set time",
};

interface DisableDialogProps {
  subject: string;
  /** The note and the end to start from. */
  current?: { disabledNote: string | null; disabledUntil: string | null };
  hasNextTick?: boolean;
  of?: keyof typeof wordings;
  onDisable: (options: DisableOptions) => Promise<boolean>;
}

export function DisableDialog({
  subject,
  current,
  hasNextTick = true,
  of = "schedule",
  onDisable,
}: DisableDialogProps): ReactNode {
  const { verb, effect, never } = wordings[of];
  const ends = { never, ...timedEnds };
  const currentEnd = current?.disabledUntil ?? null;
  const [initial] = useState(() => ({
    note: current?.disabledNote ?? "",
    end: (currentEnd ? "time" : "never") as keyof typeof ends,
    time: localText(currentEnd ? msOf(currentEnd) : currentTime() + 8 * hourMs),
  }));
  const { typed, update } = useDraft<Partial<typeof initial>>(`${verb.toLowerCase()} ${subject}`);
  const { note, end, time } = { ...initial, ...typed };
  const set = (change: Partial<typeof initial>): void => update((newest) => ({ ...newest, ...change }));
  const [error, setError] = useState<string>();
  const viewerZone = useViewerZone();

  async function confirm(): Promise<boolean> {
    const now = currentTime();
    // The field has no seconds, so an end that was not touched is kept as it is.
    const chosen = msOf(currentEnd && time === localText(msOf(currentEnd)) ? currentEnd : time);
    const until = { never: null, nextTick: null, hour: now + hourMs, day: now + 24 * hourMs, time: chosen }[
      end
    ];
    if (until !== null && !(until > now)) {
      setError("Choose a time in the future.");
      return false;
    }
    return onDisable({
      note: note.trim() || null,
      until: until === null ? null : new Date(until).toISOString(),
      skipNextTick: end === "nextTick",
    });
  }

  return (
    <Dialog title={`${verb} ${subject}`} description={effect} confirm={verb} onConfirm={confirm}>
      <TextField
        label="Note"
        help="Optional. Shown to whoever wonders why."
        required={false}
        maxLength={1000}
        value={note}
        onChange={(text) => set({ note: text })}
      />
      <fieldset>
        <legend className="mb-1 font-medium">For how long</legend>
        {keysOf(ends)
          .filter((each) => each !== "nextTick" || hasNextTick)
          .map((each) => (
            <Choice
              key={each}
              type="radio"
              name="end"
              checked={each === end}
              onChange={() => set({ end: each })}
            >
              {ends[each]}
            </Choice>
          ))}
      </fieldset>
      {end === "time" && (
        <TextField
          label="End"
          help={`In your own zone, ${viewerZone}.`}
          error={error}
          type="datetime-local"
          required={false}
          value={time}
          onChange={(text) => {
            set({ time: text });
            setError(undefined);
          }}
        />
      )}
    </Dialog>
  );
}
