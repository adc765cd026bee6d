import { mapFields, type Field } from "../../scheduler/cron/fields.ts";
import { Cron, type Timing } from "../../scheduler/cron/index.ts";
import { expandMacro, withoutNames } from "../../scheduler/cron/spelling.ts";
import { TickbookError } from "../../scheduler/errors.ts";

export type When = Pick<Timing, "cron"> & Partial<Pick<Timing, "dayMatch" | "repeatedHour">>;

/** cron takes a step past the field's end, such as 60 minutes, which leaves the first value alone. */
function withoutLongStep(term: string, field: Field): string {
  const [, first, last, step] = /^(?:\*|(\d+)-(\d+))\/(\d+)$/.exec(term) ?? [];
  const isSound = first === undefined || (Number(first) <= Number(last) && Number(last) <= field.max);
  return Number(step) > field.max && isSound ? (first ?? String(field.min)) : term;
}

/** Translates a line's time to the strict dialect, with the options that make it fire as cron does. */
export function translateWhen(when: string): When {
  const expanded = expandMacro(when) ?? when;
  if (expanded.includes("~")) {
    throw new TickbookError("invalid_cron", "A ~ asks for a random time. Choose one.");
  }
  if (expanded.startsWith("@")) {
    throw new TickbookError("invalid_cron", `cron has no macro ${when.slice(0, 20)}.`);
  }
  const texts = expanded.split(" ");
  const numeric = mapFields(texts, (text, field) =>
    withoutNames(text, field)
      .split(",")
      .map((term) => withoutLongStep(term, field))
      .join(","),
  );
  // cron looks only at a field's first character, so to it `*/2` is as unrestricted as `*`.
  const [minute, hour, dayOfMonth, , dayOfWeek] = texts.map((text) => /^[*?]/.test(text));
  return {
    cron: Cron.parse(numeric.join(" ")).source,
    ...((dayOfMonth || dayOfWeek) && { dayMatch: "both" }),
    ...((minute || hour) && { repeatedHour: "both" }),
  };
}
