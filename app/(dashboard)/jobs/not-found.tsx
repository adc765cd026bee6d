import type { ReactNode } from "react";
import { Missing } from "@/components/shell/missing";

export default function NotFound(): ReactNode {
  return <Missing what="job" />;
}
