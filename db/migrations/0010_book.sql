-- compatible
CREATE TABLE "tickbook"."backfill_ticks" (
	"backfill_id" bigint NOT NULL,
	"tick" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "backfill_ticks_backfill_id_tick_pk" PRIMARY KEY("backfill_id","tick")
);
--> statement-breakpoint
CREATE TABLE "tickbook"."backfills" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "tickbook"."backfills_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"schedule_id" bigint NOT NULL,
	"range_start" timestamp (3) with time zone NOT NULL,
	"range_end" timestamp (3) with time zone NOT NULL,
	"choice" text NOT NULL,
	"concurrency" integer NOT NULL,
	"created_by" text,
	"created_at" timestamp (3) with time zone NOT NULL,
	"ignores_disable" boolean DEFAULT false NOT NULL,
	"unlisted_from" timestamp (3) with time zone,
	"tick_count" integer DEFAULT 0 NOT NULL,
	"passed_over" integer DEFAULT 0 NOT NULL,
	"cancelled_by" text,
	"finished_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "tickbook"."book" (
	"schedule_id" bigint NOT NULL,
	"seq" integer NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"scheduled_for" timestamp (3) with time zone NOT NULL,
	"source" text NOT NULL,
	"backfill_id" bigint,
	"last_scheduled_for" timestamp (3) with time zone,
	"folded_timing" json,
	"skip_reason" text,
	"skipped_for" text,
	"blocked_by_job_id" bigint,
	"job_id" bigint,
	"final_state" text,
	"started_at" timestamp (3) with time zone,
	"finished_at" timestamp (3) with time zone,
	"error_name" text,
	"error_message" text,
	"tick_count" integer NOT NULL,
	CONSTRAINT "book_schedule_id_scheduled_for_seq_pk" PRIMARY KEY("schedule_id","scheduled_for","seq"),
	CONSTRAINT "book_holds_ticks" CHECK (tick_count > 0),
	CONSTRAINT "book_fold_has_no_job" CHECK (last_scheduled_for is null or job_id is null)
);
--> statement-breakpoint
ALTER TABLE "tickbook"."history" DROP CONSTRAINT "history_source";--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" DROP CONSTRAINT "schedules_catch_up";--> statement-breakpoint
DROP INDEX "tickbook"."history_once_a_tick";--> statement-breakpoint
ALTER TABLE "tickbook"."history" ADD COLUMN "backfill_id" bigint;--> statement-breakpoint
ALTER TABLE "tickbook"."history" ADD COLUMN "error_name" text;--> statement-breakpoint
ALTER TABLE "tickbook"."history" ADD COLUMN "error_message" text;--> statement-breakpoint
ALTER TABLE "tickbook"."history" ADD COLUMN "is_behind" boolean;--> statement-breakpoint
ALTER TABLE "tickbook"."jobs" ADD COLUMN "backfill_id" bigint;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "catch_up_window_ms" double precision;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "deadline_ms" double precision;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "late_after_ms" double precision;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "created_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "filed_count" integer;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "forgotten_before" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "tickbook"."retentions" ADD COLUMN "book_ms" double precision;--> statement-breakpoint
ALTER TABLE "tickbook"."retentions" ADD COLUMN "audit_ms" double precision;--> statement-breakpoint
ALTER TABLE "tickbook"."backfill_ticks" ADD CONSTRAINT "backfill_ticks_backfill_id_backfills_id_fk" FOREIGN KEY ("backfill_id") REFERENCES "tickbook"."backfills"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tickbook"."backfills" ADD CONSTRAINT "backfills_schedule_id_schedules_id_fk" FOREIGN KEY ("schedule_id") REFERENCES "tickbook"."schedules"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tickbook"."book" ADD CONSTRAINT "book_schedule_id_schedules_id_fk" FOREIGN KEY ("schedule_id") REFERENCES "tickbook"."schedules"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "backfills_by_schedule" ON "tickbook"."backfills" USING btree ("schedule_id","id");--> statement-breakpoint
CREATE INDEX "backfills_open" ON "tickbook"."backfills" USING btree ("schedule_id","id") WHERE finished_at is null;--> statement-breakpoint
CREATE INDEX "book_by_time" ON "tickbook"."book" USING btree ("scheduled_for","schedule_id","seq");--> statement-breakpoint
CREATE INDEX "book_skips" ON "tickbook"."book" USING btree ("scheduled_for","schedule_id","seq") WHERE skip_reason is not null;--> statement-breakpoint
CREATE INDEX "book_unsuccessful" ON "tickbook"."book" USING btree ("scheduled_for","schedule_id","seq") WHERE final_state in ('Failed', 'Deleted');--> statement-breakpoint
CREATE INDEX "book_by_job" ON "tickbook"."book" USING btree ("job_id") WHERE job_id is not null;--> statement-breakpoint
CREATE INDEX "history_by_time" ON "tickbook"."history" USING btree ("scheduled_for","schedule_id","seq");--> statement-breakpoint
CREATE INDEX "history_skips" ON "tickbook"."history" USING btree ("scheduled_for","schedule_id","seq") WHERE skip_reason is not null;--> statement-breakpoint
CREATE INDEX "history_unsuccessful" ON "tickbook"."history" USING btree ("scheduled_for","schedule_id","seq") WHERE final_state in ('Failed', 'Deleted');--> statement-breakpoint
CREATE INDEX "history_folds" ON "tickbook"."history" USING btree ("last_scheduled_for") WHERE last_scheduled_for is not null;--> statement-breakpoint
CREATE INDEX "jobs_unsuccessful_by_tick" ON "tickbook"."jobs" USING btree ("scheduled_for") WHERE state in ('Failed', 'Deleted') and schedule_name is not null;--> statement-breakpoint
CREATE INDEX "schedules_with_deadlines" ON "tickbook"."schedules" USING btree ("id") WHERE late_after_ms is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "history_once_a_tick" ON "tickbook"."history" USING btree ("schedule_id","scheduled_for","source",coalesce(backfill_id, 0)) WHERE source <> 'manual';--> statement-breakpoint
-- It only widens the one that it replaces, so the history need not be read again.
ALTER TABLE "tickbook"."history" ADD CONSTRAINT "history_source" CHECK (source in ('tick', 'manual', 'replay', 'backfill')) NOT VALID;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD CONSTRAINT "schedules_catch_up" CHECK (catch_up in ('skip', 'coalesce', 'all'));