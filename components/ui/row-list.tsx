import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";

interface RowListProps<Item> {
  /** What one row is, in lower case. */
  noun: string;
  items: Item[];
  blank: Item;
  /** No row can be removed where there are only so many. */
  fewest?: number;
  onChange(items: Item[]): void;
  children(item: Item, onChange: (item: Item) => void, index: number): ReactNode;
}

/** Rows of controls that can be added and removed. */
export function RowList<Item>({
  noun,
  items,
  blank,
  fewest = 0,
  onChange,
  children,
}: RowListProps<Item>): ReactNode {
  return (
    <div className="flex flex-col items-start gap-2">
      {items.map((item, index) => (
        <div key={index} className="flex w-full items-end gap-1">
          <div className="min-w-0 flex-1">
            {children(item, (changed) => onChange(items.with(index, changed)), index)}
          </div>
          {items.length > fewest && (
            <Button
              variant="ghost"
              icon={X}
              aria-label={`Remove ${noun} ${index + 1}`}
              onClick={() => onChange(items.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      <Button small icon={Plus} onClick={() => onChange([...items, blank])}>
        {`Add ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`}
      </Button>
    </div>
  );
}
