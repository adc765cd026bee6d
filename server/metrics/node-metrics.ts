import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { skipReasons } from "../../db/vocabulary.ts";
import type { Tickbook } from "../../scheduler/api.ts";
import { boundedLabel } from "./bounded-label.ts";

type Events = Tickbook["events"];

function countTicks(events: Events, registers: Registry[]): void {
  const ticks = new Counter({
    name: "tickbook_ticks_total",
    help: "Ticks that this node settled: run, or skipped for the reason given",
    labelNames: ["outcome"],
    registers,
  });
  // A series that starts at zero lets `increase` see its first tick.
  for (const outcome of ["run", ...skipReasons]) ticks.inc({ outcome }, 0);
  events.on("ticks", (counts) => {
    for (const [outcome, count] of Object.entries(counts)) ticks.inc({ outcome }, count);
  });
}

function countCollisions(events: Events, registers: Registry[]): void {
  const collisions = new Counter({
    name: "tickbook_recurring_id_collisions_total",
    help: "Declarations that replaced a stored schedule of another job type",
    labelNames: ["recurring_job_id"],
    registers,
  });
  const scheduleLabel = boundedLabel();
  events.on("collision", (name) => collisions.inc({ recurring_job_id: scheduleLabel(name) }));
}

// The label is `job_type` because Prometheus keeps `job` for the scrape target.
function measureAttempts(events: Events, registers: Registry[]): void {
  const attempts = new Counter({
    name: "tickbook_attempts_total",
    help: "Attempts that ended on this node",
    labelNames: ["job_type", "outcome"],
    registers,
  });
  const lateness = new Histogram({
    name: "tickbook_job_lateness_seconds",
    help: "From when an attempt was due until it started",
    labelNames: ["queue"],
    buckets: [0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 1800],
    registers,
  });
  const duration = new Histogram({
    name: "tickbook_job_duration_seconds",
    help: "How long attempts ran",
    labelNames: ["job_type"],
    buckets: [0.01, 0.1, 1, 5, 15, 60, 300, 1800, 7200],
    registers,
  });
  const lastSuccess = new Gauge({
    name: "tickbook_last_success_timestamp_seconds",
    help: "When a job of the schedule last completed on this node",
    labelNames: ["recurring_job_id"],
    registers,
  });
  const [jobLabel, queueLabel, scheduleLabel] = [boundedLabel(), boundedLabel(), boundedLabel()];
  events.on("attempt", ({ job, queue, scheduleName, outcome, latenessMs, durationMs }) => {
    attempts.inc({ job_type: jobLabel(job), outcome });
    lateness.observe({ queue: queueLabel(queue) }, latenessMs / 1000);
    duration.observe({ job_type: jobLabel(job) }, durationMs / 1000);
    if (outcome === "completed" && scheduleName !== null) {
      lastSuccess.setToCurrentTime({ recurring_job_id: scheduleLabel(scheduleName) });
    }
  });
}

/** What this process has done since it started. */
export function nodeMetrics(events: Events): Registry {
  const registry = new Registry();
  for (const watch of [countTicks, countCollisions, measureAttempts]) watch(events, [registry]);
  return registry;
}
