"use client";

import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Button } from "./button";

export function CopyButton({ what, text }: { what: string; text: () => string }): ReactNode {
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text());
      toast.success(`Copied the ${what}`);
    } catch {
      toast.error("The browser refused to copy", {
        description: "It allows that over HTTPS and on localhost.",
      });
    }
  }
  return <Button small variant="ghost" icon={Copy} aria-label={`Copy the ${what}`} onClick={copy} />;
}
