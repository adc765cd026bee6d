import type { ReactNode } from "react";
import { Bare } from "@/components/shell/bare";
import { Missing } from "@/components/shell/missing";

export default function NotFound(): ReactNode {
  return (
    <Bare>
      <Missing what="page" />
    </Bare>
  );
}
