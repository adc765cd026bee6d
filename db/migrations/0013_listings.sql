-- compatible
CREATE TABLE "tickbook"."failed_runs" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "tickbook"."failed_runs_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"schedule_name" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tickbook"."listing_tags" (
	"tag" text NOT NULL,
	"id" bigint NOT NULL,
	CONSTRAINT "listing_tags_tag_id_pk" PRIMARY KEY("tag","id")
);
--> statement-breakpoint
CREATE TABLE "tickbook"."listings" (
	"id" bigint PRIMARY KEY NOT NULL,
	"words" text GENERATED ALWAYS AS (lower(name) || chr(10) || lower(job)) STORED NOT NULL,
	"name" text NOT NULL,
	"job" text NOT NULL,
	"queue" text NOT NULL,
	"owner" text,
	"is_active" boolean NOT NULL
);
--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "miss_noted_at" timestamp (3) with time zone;--> statement-breakpoint
INSERT INTO "tickbook"."listings" (id, name, job, queue, owner, is_active)
SELECT id, name, job, queue, owner, num_nonnulls(disabled_at, retired_at, finished_at, external) = 0 FROM "tickbook"."schedules";--> statement-breakpoint
INSERT INTO "tickbook"."listing_tags" (tag, id)
SELECT DISTINCT json_array_elements_text(tags), id FROM "tickbook"."schedules" WHERE tags IS NOT NULL;--> statement-breakpoint
CREATE INDEX "listings_by_name" ON "tickbook"."listings" USING btree (lower(name collate "C"),(name collate "C"));--> statement-breakpoint
CREATE INDEX "listings_by_route" ON "tickbook"."listings" USING btree ("job","queue","is_active");--> statement-breakpoint
CREATE INDEX "listings_by_owner" ON "tickbook"."listings" USING btree ("owner") WHERE owner is not null;--> statement-breakpoint
CREATE INDEX "schedules_by_last_run" ON "tickbook"."schedules" USING btree ("last_run_at","id");--> statement-breakpoint
CREATE INDEX "schedules_frequent" ON "tickbook"."schedules" USING btree ("next_tick","cursor") WHERE next_tick - cursor <= interval '1 minute';--> statement-breakpoint
CREATE INDEX "schedules_missed" ON "tickbook"."schedules" USING btree ("id") WHERE last_missed_seq > last_run_seq;--> statement-breakpoint
CREATE INDEX "schedules_by_miss" ON "tickbook"."schedules" USING btree (greatest(missed_to, miss_noted_at)) WHERE last_missed_seq > 0;--> statement-breakpoint
CREATE INDEX "schedules_disabled" ON "tickbook"."schedules" USING btree ("disabled_by") WHERE disabled_at is not null;--> statement-breakpoint
CREATE INDEX "schedules_lacking_calendars" ON "tickbook"."schedules" USING btree ("id") WHERE calendar_keys like '%:null%';--> statement-breakpoint
CREATE FUNCTION "tickbook"."list_new_schedules"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO "tickbook"."listings" (id, name, job, queue, owner, is_active)
	SELECT id, name, job, queue, owner, num_nonnulls(disabled_at, retired_at, finished_at, external) = 0 FROM made;
	INSERT INTO "tickbook"."listing_tags" (tag, id)
	SELECT DISTINCT json_array_elements_text(tags), id FROM made WHERE tags IS NOT NULL;
	RETURN NULL;
END $$;--> statement-breakpoint
CREATE TRIGGER "list_new" AFTER INSERT ON "tickbook"."schedules" REFERENCING NEW TABLE AS made
FOR EACH STATEMENT EXECUTE FUNCTION "tickbook"."list_new_schedules"();--> statement-breakpoint
-- A function keeps its plans, and one that was made while the tables were small must still use their keys.
CREATE FUNCTION "tickbook"."relist_schedule"() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
	IF TG_OP = 'DELETE' THEN
		DELETE FROM "tickbook"."listings" WHERE id = OLD.id;
	ELSE
		UPDATE "tickbook"."listings"
		SET name = NEW.name, job = NEW.job, queue = NEW.queue, owner = NEW.owner,
			is_active = num_nonnulls(NEW.disabled_at, NEW.retired_at, NEW.finished_at, NEW.external) = 0
		WHERE id = NEW.id;
	END IF;
	IF OLD.tags::text IS DISTINCT FROM NEW.tags::text THEN
		DELETE FROM "tickbook"."listing_tags" WHERE id = OLD.id AND tag = ANY (ARRAY(SELECT json_array_elements_text(OLD.tags)));
		INSERT INTO "tickbook"."listing_tags" (tag, id) SELECT DISTINCT json_array_elements_text(NEW.tags), NEW.id;
	END IF;
	RETURN NULL;
END $$;--> statement-breakpoint
CREATE TRIGGER "relist_changed"
AFTER UPDATE OF name, job, queue, owner, tags, disabled_at, retired_at, finished_at, external ON "tickbook"."schedules"
FOR EACH ROW WHEN (
	(OLD.name, OLD.job, OLD.queue, OLD.owner, OLD.tags::text, num_nonnulls(OLD.disabled_at, OLD.retired_at, OLD.finished_at, OLD.external) = 0)
	IS DISTINCT FROM
	(NEW.name, NEW.job, NEW.queue, NEW.owner, NEW.tags::text, num_nonnulls(NEW.disabled_at, NEW.retired_at, NEW.finished_at, NEW.external) = 0)
) EXECUTE FUNCTION "tickbook"."relist_schedule"();--> statement-breakpoint
CREATE TRIGGER "unlist_deleted" AFTER DELETE ON "tickbook"."schedules"
FOR EACH ROW EXECUTE FUNCTION "tickbook"."relist_schedule"();--> statement-breakpoint
CREATE FUNCTION "tickbook"."note_failed_run"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO "tickbook"."failed_runs" (schedule_name) VALUES (NEW.schedule_name);
	RETURN NULL;
END $$;--> statement-breakpoint
CREATE TRIGGER "note_failed_run" AFTER UPDATE OF state ON "tickbook"."jobs"
FOR EACH ROW WHEN (NEW.state = 'Failed' AND NEW.schedule_name IS NOT NULL) EXECUTE FUNCTION "tickbook"."note_failed_run"();--> statement-breakpoint
-- All that may be failing. The first sweep drops those that are not.
INSERT INTO "tickbook"."failed_runs" (schedule_name)
SELECT name FROM "tickbook"."schedules" WHERE last_swept_state IN ('Failed', 'Deleted')
UNION SELECT schedule_name FROM "tickbook"."jobs" WHERE schedule_name IS NOT NULL AND state <> 'Completed';--> statement-breakpoint
ANALYZE "tickbook"."listings", "tickbook"."listing_tags", "tickbook"."schedules";
