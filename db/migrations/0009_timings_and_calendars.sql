-- compatible
CREATE TABLE "tickbook"."awaited_ticks" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "tickbook"."awaited_ticks_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"schedule_id" bigint NOT NULL,
	"upstream" text,
	"scheduled_for" timestamp (3) with time zone NOT NULL,
	"last_scheduled_for" timestamp (3) with time zone,
	"folded_timing" text,
	"job_id" bigint,
	"is_rerun" boolean NOT NULL,
	"is_dormant" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tickbook"."calendar_versions" (
	"key" text PRIMARY KEY NOT NULL,
	"days" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tickbook"."calendars" (
	"name" text PRIMARY KEY NOT NULL,
	"dates" json NOT NULL,
	"weekdays" json NOT NULL,
	"windows" json NOT NULL,
	"ics" text,
	"key" text NOT NULL,
	"last_date" text,
	"declared_by" text,
	"updated_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "tickbook"."history" DROP CONSTRAINT "history_skip_reason";--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" DROP CONSTRAINT "schedules_overlap";--> statement-breakpoint
ALTER TABLE "tickbook"."history" ADD COLUMN "skipped_for" text;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "timing_options" text;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "spread_ms" double precision;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "max_runs" integer;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "follows" text;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "disable_after_failures" integer;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "notes" text;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "owner" text;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "tags" json;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "anchor_ms" double precision;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "calendar_keys" text;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "waiting_tick" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "run_count" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "failures_in_a_row" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "finished_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "tickbook"."retentions" ADD COLUMN "finished_schedules_ms" double precision;--> statement-breakpoint
CREATE INDEX "awaited_ticks_by_schedule" ON "tickbook"."awaited_ticks" USING btree ("schedule_id","is_rerun","id");--> statement-breakpoint
CREATE INDEX "awaited_ticks_open" ON "tickbook"."awaited_ticks" USING btree ("id") WHERE not is_dormant;--> statement-breakpoint
CREATE INDEX "awaited_ticks_by_job" ON "tickbook"."awaited_ticks" USING btree ("job_id");--> statement-breakpoint
CREATE INDEX "schedules_following" ON "tickbook"."schedules" USING btree ("follows") WHERE follows is not null;--> statement-breakpoint
CREATE INDEX "schedules_waiting" ON "tickbook"."schedules" USING btree ("id") WHERE waiting_tick is not null;--> statement-breakpoint
CREATE INDEX "schedules_finished" ON "tickbook"."schedules" USING btree ("finished_at") WHERE finished_at is not null;--> statement-breakpoint
CREATE INDEX "schedules_with_calendars" ON "tickbook"."schedules" USING btree ("id") WHERE calendar_keys is not null;--> statement-breakpoint
-- It only widens the one that it replaces, so the history need not be read under this lock.
ALTER TABLE "tickbook"."history" ADD CONSTRAINT "history_skip_reason" CHECK (skip_reason in ('disabled', 'missed', 'overlap', 'superseded', 'undeclared', 'excluded', 'upstream')) NOT VALID;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD CONSTRAINT "schedules_overlap" CHECK (overlap in ('skip', 'allow', 'queue', 'cancel'));