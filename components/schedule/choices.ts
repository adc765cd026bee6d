/** The settings that have a few fixed values, with the words for each. */
export const choices = {
  overlap: {
    label: "Overlap",
    options: { skip: "Skip while a job is live", allow: "Run side by side" },
  },
  catchUp: {
    label: "Missed ticks",
    options: { skip: "Skip them", coalesce: "One make-up run" },
  },
  dialect: {
    label: "Dialect",
    options: { strict: "Strict: numbers only", extended: "Extended: names, L, W, #" },
  },
  dayMatch: {
    label: "Day fields",
    options: { either: "Either may match", both: "Both must match" },
  },
  repeatedHour: {
    label: "Repeated hour",
    options: { first: "First pass only", both: "Both passes" },
  },
};
