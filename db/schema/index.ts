export * from "./access.ts";
export * from "./alerts.ts";
export * from "./gates.ts";
export * from "./history.ts";
export * from "./jobs.ts";
export * from "./schedules.ts";
export * from "./system.ts";
