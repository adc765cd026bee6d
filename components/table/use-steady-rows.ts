import { useState, type DOMAttributes } from "react";

interface SteadyRows<Row> {
  rows: Row[];
  /** Whether the rows stand in another order than the newest data would give them. */
  held: boolean;
  /** For the element around the rows. */
  handlers: DOMAttributes<HTMLElement>;
}

/** Each kept row in its place, with its newest content where it is still on the page. */
function inKeptOrder<Row extends { id: string }>(kept: Row[], newest: Row[]): Row[] {
  const byId = new Map(newest.map((row) => [row.id, row]));
  return kept.map((row) => byId.get(row.id) ?? row);
}

/**
 * Keeps rows in their places while the pointer or the keyboard's focus is among them.
 * A new `queryKey` means that the user asked for other rows, and gets them at once.
 */
export function useSteadyRows<Row extends { id: string }>(newest: Row[], queryKey: string): SteadyRows<Row> {
  const [pointing, setPointing] = useState(false);
  const [focused, setFocused] = useState<Element | null>(null);
  const [shown, setShown] = useState({ rows: newest, newest, queryKey });

  // An element that leaves the page sends no blur event.
  const holding = (pointing || focused?.isConnected) && queryKey === shown.queryKey && shown.rows.length > 0;
  if (newest !== shown.newest || queryKey !== shown.queryKey || (!holding && shown.rows !== newest)) {
    setShown({ rows: holding ? inKeptOrder(shown.rows, newest) : newest, newest, queryKey });
  }

  return {
    rows: shown.rows,
    held:
      shown.rows.length !== newest.length || shown.rows.some((row, index) => row.id !== newest[index]?.id),
    handlers: {
      onPointerMove: (event) => setPointing(event.currentTarget.contains(event.target as Node)),
      onPointerLeave: () => setPointing(false),
      onFocus: ({ target }) =>
        setFocused(target.matches(":focus-visible, [role=menu], [role=menu] *") ? target : null),
      onBlur: () => setFocused(null),
    },
  };
}
