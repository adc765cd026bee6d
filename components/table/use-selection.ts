import { useState } from "react";

export interface Selection {
  /** The rows that were ticked one by one, on any page. */
  keys: string[];
  /** Whether it is everything that matches the filter instead. */
  all: boolean;
  count: number;
  totalCount: number;
  /** Whether more than `totalCount` match. */
  capped: boolean;
  pageKeys: string[];
  has(key: string): boolean;
  /** With `range`, also the rows between this one and the last that was ticked. */
  toggle(key: string, range: boolean): void;
  togglePage(): void;
  selectAll(): void;
  clear(): void;
}

interface Ticked {
  filter: string;
  keys: string[];
  all: boolean;
}

/** A selection lasts across pages, and ends when the filter changes. */
export function useSelection(
  pageKeys: string[],
  { totalCount, capped = false }: { totalCount: number; capped?: boolean },
  filterValues: object,
): Selection {
  const filter = JSON.stringify(filterValues);
  const [ticked, setTicked] = useState<Ticked>({ filter, keys: [], all: false });
  if (ticked.filter !== filter) setTicked({ filter, keys: [], all: false });

  const { all } = ticked;
  const keys = all ? pageKeys : ticked.keys;
  const has = (key: string): boolean => all || keys.includes(key);

  function set(changed: string[], selected: boolean): void {
    const others = keys.filter((key) => !changed.includes(key));
    setTicked({ filter, keys: selected ? [...others, ...changed] : others, all: false });
  }

  return {
    keys,
    all,
    count: all ? totalCount : keys.length,
    totalCount,
    capped,
    pageKeys,
    has,
    toggle(key, range) {
      const ends = [pageKeys.indexOf(keys.at(-1) ?? key), pageKeys.indexOf(key)];
      const between =
        range && !ends.includes(-1) ? pageKeys.slice(Math.min(...ends), Math.max(...ends) + 1) : [];
      set([...between.filter((each) => each !== key), key], !has(key));
    },
    togglePage: () => set(pageKeys, !pageKeys.every(has)),
    selectAll: () => setTicked({ filter, keys: [], all: true }),
    clear: () => setTicked({ filter, keys: [], all: false }),
  };
}
