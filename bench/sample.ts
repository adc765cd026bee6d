/** What one trial found. */
export interface Sample {
  /** The measure's own figure. Less is better, in all of them. */
  ms: number;
  /** The wait ran out first, so the true figure is higher. */
  atLeast?: boolean;
  /** Further figures, by their units. */
  beside?: Record<string, number>;
  /** Names its row, where a trial gives several. */
  row?: string;
  /** Why the figure cannot be trusted, such as a job that ran twice. */
  fault?: string;
}
