/** The semantic colours. `data-tone` on an element gives them to the `tone` utilities inside it. */
export type Tone = "neutral" | "success" | "danger" | "active" | "skipped" | "notice";
