import { CalendarRange, Clock, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Dialog } from "@/components/ui/dialog";
import { useDialogs } from "@/components/ui/dialog-host";
import { TextField } from "@/components/ui/field";
import { Menu, MenuItem } from "@/components/ui/menu";
import { currentTime, useClock, useViewerZone } from "@/components/ui/time/clock";
import { localText } from "@/components/ui/time/format";
import { formatWallTime } from "@/components/ui/time/wall-time";
import { parseAsInstant } from "./search-params";

interface TimeRange {
  from: string | null;
  to: string | null;
}

interface TimeFilterProps extends TimeRange {
  /** Which of a row's times it bounds: "Created". */
  label: string;
  onChange: (range: TimeRange) => void;
}

function lastHours(hours: number): TimeRange {
  const thisMinute = new Date(currentTime()).setSeconds(0, 0);
  return { from: new Date(thisMinute - hours * 3_600_000).toISOString(), to: null };
}

/** In the viewer's zone. */
function midnight(daysAgo: number): string {
  const now = new Date(currentTime());
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo).toISOString();
}

// Each gives fixed instants, so that no row slips out of a selection, and a link shows others the same span.
const presets: Record<string, () => TimeRange> = {
  "Last hour": () => lastHours(1),
  "Last 12 hours": () => lastHours(12),
  "Last 24 hours": () => lastHours(24),
  "Last 7 days": () => lastHours(7 * 24),
  "Last 30 days": () => lastHours(30 * 24),
  Today: () => ({ from: midnight(0), to: null }),
  Yesterday: () => ({ from: midnight(1), to: midnight(0) }),
};

function RangeDialog({ label, onChange, ...range }: TimeFilterProps): ReactNode {
  const [texts, setTexts] = useState({
    from: range.from ? localText(range.from) : "",
    to: range.to ? localText(range.to) : "",
  });
  const [from = null, to = null] = [texts.from, texts.to].map((text) =>
    parseAsInstant.parse(new Date(text).toJSON() ?? ""),
  );
  const isBackwards = from !== null && to !== null && from >= to;

  async function apply(): Promise<boolean> {
    if (!isBackwards) onChange({ from, to });
    return !isBackwards;
  }

  const field = (end: keyof TimeRange, name: string, error?: string | false): ReactNode => (
    <TextField
      label={name}
      error={error}
      type="datetime-local"
      required={false}
      min="1970-01-02T00:00"
      max="9999-12-30T00:00"
      value={texts[end]}
      onChange={(text) => setTexts({ ...texts, [end]: text })}
    />
  );

  return (
    <Dialog
      title={`${label} between`}
      description={`In your own zone, ${useViewerZone()}. Either may be left empty.`}
      confirm="Apply"
      onConfirm={apply}
    >
      {field("from", "From")}
      {field("to", "To", isBackwards && "Choose a time after the start.")}
    </Dialog>
  );
}

export function TimeFilter(props: TimeFilterProps): ReactNode {
  const { label, from, to, onChange } = props;
  const { open } = useDialogs();
  const timeZone = useViewerZone();
  const text = useClock((now) => {
    const [start, end] = [from, to].map((at) => at && formatWallTime(at, timeZone, now));
    if (start && end) return `${start} – ${end}`;
    if (start) return `Since ${start}`;
    return end ? `Before ${end}` : "Any time";
  });

  return (
    <Menu
      icon={CalendarRange}
      label={`${label}: ${text}`}
      text={<span className="truncate font-normal">{text}</span>}
      className="max-w-full"
    >
      {Object.entries(presets).map(([name, range]) => (
        <MenuItem key={name} icon={Clock} onSelect={() => onChange(range())}>
          {name}
        </MenuItem>
      ))}
      <MenuItem icon={CalendarRange} onSelect={() => open(<RangeDialog {...props} />)}>
        Between…
      </MenuItem>
      {(from ?? to) && (
        <MenuItem icon={X} onSelect={() => onChange({ from: null, to: null })}>
          Any time
        </MenuItem>
      )}
    </Menu>
  );
}
