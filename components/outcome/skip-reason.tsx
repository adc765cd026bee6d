import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { skipWords, type Skip } from "./skip-words";

export function SkipReason({ skip, at, timeZone }: { skip: Skip; at: string; timeZone: string }): ReactNode {
  const words = skipWords(skip, at, timeZone);
  if (skip.skipReason !== "overlap") return words;
  if (skip.blockedByJobId === null) return `A job ${words}`;
  return (
    <>
      <Link href={paths.job(skip.blockedByJobId)} className="link">{`Job ${skip.blockedByJobId}`}</Link>{" "}
      {words}
    </>
  );
}
