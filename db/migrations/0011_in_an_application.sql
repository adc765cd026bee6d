-- compatible
CREATE TABLE "tickbook"."job_keys" (
	"key" text NOT NULL,
	"job" text NOT NULL,
	"job_id" bigint NOT NULL,
	"held_until" timestamp (3) with time zone,
	CONSTRAINT "job_keys_key_job_pk" PRIMARY KEY("key","job")
);
--> statement-breakpoint
CREATE TABLE "tickbook"."environment" (
	"is_only" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"name" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "tickbook"."attempts" DROP CONSTRAINT "attempts_outcome";--> statement-breakpoint
DROP INDEX "tickbook"."jobs_ready";--> statement-breakpoint
DROP INDEX "tickbook"."jobs_parked";--> statement-breakpoint
DROP INDEX "tickbook"."jobs_finished_by_schedule";--> statement-breakpoint
ALTER TABLE "tickbook"."gates" ADD COLUMN "last_group" text;--> statement-breakpoint
ALTER TABLE "tickbook"."jobs" ADD COLUMN "source" text;--> statement-breakpoint
ALTER TABLE "tickbook"."jobs" ADD COLUMN "key" text;--> statement-breakpoint
ALTER TABLE "tickbook"."jobs" ADD COLUMN "trace_parent" text;--> statement-breakpoint
ALTER TABLE "tickbook"."jobs" ADD COLUMN "priority" integer;--> statement-breakpoint
ALTER TABLE "tickbook"."jobs" ADD COLUMN "fair_group" text;--> statement-breakpoint
ALTER TABLE "tickbook"."jobs" ADD COLUMN "checkpoint" json;--> statement-breakpoint
ALTER TABLE "tickbook"."jobs" ADD COLUMN "progress" json;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "priority" integer;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "swept_completed_tick" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "swept_result" json;--> statement-breakpoint
CREATE INDEX "job_keys_held" ON "tickbook"."job_keys" USING btree ("held_until") WHERE held_until is not null;--> statement-breakpoint
CREATE INDEX "jobs_ranked" ON "tickbook"."jobs" USING btree ("queue","job",(-priority),"fair_group","run_at","id") WHERE state = 'Enqueued' and waiting_for is null and fair_group is not null;--> statement-breakpoint
CREATE INDEX "jobs_by_key" ON "tickbook"."jobs" USING btree ("key") WHERE key is not null;--> statement-breakpoint
CREATE INDEX "jobs_ready" ON "tickbook"."jobs" USING btree ("queue","job",num_nonnulls(priority, fair_group),"run_at","id") WHERE state = 'Enqueued' and waiting_for is null;--> statement-breakpoint
CREATE INDEX "jobs_parked" ON "tickbook"."jobs" USING btree ("waiting_for",coalesce(-priority, 0),coalesce(fair_group, ''),"run_at","id") WHERE waiting_for is not null;--> statement-breakpoint
CREATE INDEX "jobs_finished_by_schedule" ON "tickbook"."jobs" USING btree ("schedule_name","state","scheduled_for") WHERE schedule_name is not null and finished_at is not null;--> statement-breakpoint
ALTER TABLE "tickbook"."attempts" ADD CONSTRAINT "attempts_outcome" CHECK (outcome in ('running', 'completed', 'failed', 'cancelled', 'crashed', 'interrupted', 'postponed')) NOT VALID;--> statement-breakpoint
UPDATE "tickbook"."jobs" j SET "source" = h."source" FROM "tickbook"."history" h WHERE h."job_id" = j."id" AND h."source" <> 'tick' AND j."state" <> 'Completed';--> statement-breakpoint
UPDATE "tickbook"."schedules" s SET "swept_completed_tick" = h."tick" FROM (SELECT "schedule_id", max("scheduled_for") AS "tick" FROM "tickbook"."history" WHERE "final_state" = 'Completed' GROUP BY 1) h WHERE h."schedule_id" = s."id" AND NOT EXISTS (SELECT FROM "tickbook"."jobs" WHERE "schedule_name" = s."name" AND "state" = 'Completed' AND "scheduled_for" >= h."tick");
