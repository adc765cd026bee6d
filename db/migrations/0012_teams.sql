-- compatible
CREATE TABLE "tickbook"."alert_deliveries" (
	"app" text NOT NULL,
	"channel" text NOT NULL,
	"delivered_at" timestamp (3) with time zone,
	"failed_at" timestamp (3) with time zone,
	"failure" text,
	CONSTRAINT "alert_deliveries_app_channel_pk" PRIMARY KEY("app","channel")
);
--> statement-breakpoint
ALTER TABLE "tickbook"."sessions" ADD COLUMN "sso" text;--> statement-breakpoint
ALTER TABLE "tickbook"."tokens" ADD COLUMN "owners" json;--> statement-breakpoint
ALTER TABLE "tickbook"."users" ADD COLUMN "owners" json;--> statement-breakpoint
ALTER TABLE "tickbook"."told_incidents" ADD COLUMN "tellings" json;--> statement-breakpoint
ALTER TABLE "tickbook"."paused_queues" ADD COLUMN "note" text;--> statement-breakpoint
ALTER TABLE "tickbook"."paused_queues" ADD COLUMN "until" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "external" boolean;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "ping_key" text;--> statement-breakpoint
ALTER TABLE "tickbook"."schedules" ADD COLUMN "active_ping_key" text;--> statement-breakpoint
ALTER TABLE "tickbook"."nodes" ADD COLUMN "receivers" json DEFAULT '[]'::json NOT NULL;