import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";

/** The name of a job type or a queue, leading to its jobs. */
export function JobsLink({ by, name }: { by: "job" | "queue"; name: string }): ReactNode {
  return (
    <Link href={paths.jobs({ [by]: name })} className="link">
      {name}
    </Link>
  );
}
