"use client";

import { createContext, use, useMemo, useRef, useState, type ReactNode } from "react";

interface Dialogs {
  open(dialog: ReactNode): void;
  close(): void;
  restoreFocus(): void;
}

const DialogsContext = createContext<Dialogs | null>(null);

export function useDialogs(): Dialogs {
  return use(DialogsContext)!;
}

/** The control that opens a dialog; for a menu item, which is about to vanish, the menu's button. */
function opener(): HTMLElement | null {
  const focused = document.activeElement;
  const menuButtonId = focused?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButtonId ? document.getElementById(menuButtonId) : (focused as HTMLElement | null);
}

/** Holds the open dialog above the page, so that it outlives a live row that moves away. */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [dialog, setDialog] = useState<ReactNode>(null);
  const openedFrom = useRef<HTMLElement>(null);
  const dialogs = useMemo<Dialogs>(
    () => ({
      open(next) {
        openedFrom.current = opener();
        setDialog(next);
      },
      close: () => setDialog(null),
      restoreFocus: () => openedFrom.current?.focus({ preventScroll: true }),
    }),
    [],
  );
  return (
    <DialogsContext value={dialogs}>
      {children}
      {dialog}
    </DialogsContext>
  );
}
