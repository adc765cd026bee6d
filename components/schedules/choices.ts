import type { Draft } from "@/server/views/draft";

type ChoiceField = { [Field in keyof Draft]: string extends Draft[Field] ? never : Field }[keyof Draft];

interface Choice<Value extends string> {
  label: string;
  options: Record<Value, string>;
  /** A schedule's page leaves it out while it has its default. */
  isRare?: boolean;
}

/** The fields that have a few fixed values, with the words for each. */
export const choices: { [Field in ChoiceField]: Choice<Draft[Field]> } = {
  overlap: {
    label: "Overlap",
    options: {
      skip: "Skip while a job is live",
      allow: "Run side by side",
      queue: "Wait for the live job",
      cancel: "Cancel the live job",
    },
  },
  catchUp: {
    label: "Missed ticks",
    options: { skip: "Skip them", coalesce: "One make-up run", all: "Run each of them" },
  },
  shift: {
    label: "Excluded ticks",
    options: { "": "Skip them", previous: "Move to the free day before", next: "Move to the free day after" },
    isRare: true,
  },
  dialect: {
    label: "Dialect",
    options: {
      strict: "Strict: numbers only",
      extended: "Extended: names, L, W, #",
      quartz: "Quartz",
      aws: "AWS EventBridge",
    },
    isRare: true,
  },
  dayMatch: {
    label: "Day fields",
    options: { either: "Either may match", both: "Both must match" },
    isRare: true,
  },
  repeatedHour: {
    label: "Repeated hour",
    options: { first: "First pass only", both: "Both passes" },
    isRare: true,
  },
};
