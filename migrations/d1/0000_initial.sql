CREATE TABLE `accounts` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`name` text,
	`notify_email` text,
	`free_quota` integer,
	`sealed` text,
	`version` integer DEFAULT 1 NOT NULL
);
--> statement-breakpoint
CREATE TABLE `api_keys` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`account_id` text NOT NULL,
	`name` text,
	`scope` text NOT NULL,
	`hash` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `api_keys_by_account` ON `api_keys` (`account_id`,`id`);--> statement-breakpoint
CREATE TABLE `bookmarks` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `chores` (
	`subject` text PRIMARY KEY NOT NULL,
	`changed_at` integer NOT NULL,
	`due_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `chores_by_due` ON `chores` (`due_at`);--> statement-breakpoint
CREATE TABLE `emails` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`subject` text NOT NULL,
	`letter` text NOT NULL,
	`due_at` integer
);
--> statement-breakpoint
CREATE INDEX `emails_unsent` ON `emails` (`subject`,`id`) WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX `emails_by_age` ON `emails` (`created_at`);--> statement-breakpoint
CREATE TABLE `endpoints` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`account_id` text NOT NULL,
	`project_id` text NOT NULL,
	`url` text NOT NULL,
	`description` text,
	`event_types` text NOT NULL,
	`sources` text NOT NULL,
	`account_events` text NOT NULL,
	`since` text NOT NULL,
	`earlier` text NOT NULL,
	`header_names` text NOT NULL,
	`policy` text,
	`rate_limit` integer,
	`signature` text NOT NULL,
	`notify_email` text,
	`sealed` text NOT NULL,
	`paused_at` integer,
	`activation` integer DEFAULT 0 NOT NULL,
	`last_off` text,
	`health` text,
	`health_version` integer DEFAULT 0 NOT NULL,
	`expires_at` integer,
	`version` integer DEFAULT 1 NOT NULL
);
--> statement-breakpoint
CREATE INDEX `endpoints_by_project` ON `endpoints` (`project_id`,`id`);--> statement-breakpoint
CREATE INDEX `endpoints_by_account` ON `endpoints` (`account_id`,`id`);--> statement-breakpoint
CREATE INDEX `endpoints_expiring` ON `endpoints` (`expires_at`) WHERE expires_at is not null;--> statement-breakpoint
CREATE INDEX `endpoints_with_account_events` ON `endpoints` (`account_id`) WHERE account_events != '[]' or earlier != '[]';--> statement-breakpoint
CREATE TABLE `event_types` (
	`account_id` text NOT NULL,
	`type` text NOT NULL,
	`id` text NOT NULL,
	`description` text,
	`schema` text,
	`example` text,
	`created_at` integer NOT NULL,
	PRIMARY KEY(`account_id`, `type`)
);
--> statement-breakpoint
CREATE TABLE `projects` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`account_id` text NOT NULL,
	`uid` text,
	`name` text,
	`envelope` text NOT NULL,
	`policy` text NOT NULL,
	`retention_days` integer NOT NULL,
	`redact` text NOT NULL,
	`notify_email` text,
	`shard` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `projects_by_account` ON `projects` (`account_id`,`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `projects_by_uid` ON `projects` (`account_id`,`uid`);--> statement-breakpoint
CREATE TABLE `source_requests` (
	`source_id` text PRIMARY KEY NOT NULL,
	`requests` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `sources` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`account_id` text NOT NULL,
	`project_id` text NOT NULL,
	`provider` text NOT NULL,
	`name` text,
	`sealed` text NOT NULL,
	`version` integer DEFAULT 1 NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sources_by_project` ON `sources` (`project_id`,`id`);--> statement-breakpoint
CREATE TABLE `attempts` (
	`target` text NOT NULL,
	`seq` integer NOT NULL,
	`number` integer NOT NULL,
	`attempt` text NOT NULL,
	PRIMARY KEY(`target`, `seq`, `number`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `deliveries` (
	`target` text NOT NULL,
	`seq` integer NOT NULL,
	`stream` integer NOT NULL,
	`status` text NOT NULL,
	`version` integer NOT NULL,
	`attempt_count` integer NOT NULL,
	`next_attempt_at` integer,
	`updated_at` integer NOT NULL,
	`first_attempt` text,
	PRIMARY KEY(`target`, `seq`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `deliveries_unsuccessful` ON `deliveries` (`stream`,`status`,`seq`,`next_attempt_at`) WHERE status != 'succeeded';--> statement-breakpoint
CREATE INDEX `deliveries_unsent` ON `deliveries` (`target`,`status`,`seq`,`stream`) WHERE status in ('held', 'exhausted');--> statement-breakpoint
CREATE TABLE `marks` (
	`name` text PRIMARY KEY NOT NULL,
	`value` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `messages` (
	`seq` integer PRIMARY KEY NOT NULL,
	`nonce` text NOT NULL,
	`stream` integer NOT NULL,
	`routed` integer DEFAULT 0 NOT NULL,
	`erased` integer DEFAULT 0 NOT NULL,
	`targets` text DEFAULT '[]' NOT NULL,
	`event_id` text NOT NULL,
	`scope` text NOT NULL,
	`fingerprint` text,
	`request_key` text,
	`request_print` text,
	`deliver_at` integer,
	`content_type` text,
	`headers` text,
	`direct` text,
	`size` integer NOT NULL,
	`blob` text,
	`body` text
);
--> statement-breakpoint
CREATE INDEX `messages_by_stream` ON `messages` (`stream`);--> statement-breakpoint
CREATE UNIQUE INDEX `messages_by_event` ON `messages` (`event_id`,`scope`);--> statement-breakpoint
CREATE UNIQUE INDEX `messages_by_request` ON `messages` (`request_key`) WHERE request_key is not null;--> statement-breakpoint
CREATE INDEX `messages_by_blob` ON `messages` (`blob`) WHERE blob is not null;--> statement-breakpoint
CREATE TABLE `stats` (
	`hour` integer NOT NULL,
	`account_id` text NOT NULL,
	`target` text NOT NULL,
	`origin` text NOT NULL,
	`deliveries` integer NOT NULL,
	`succeeded` integer NOT NULL,
	`failed` integer NOT NULL,
	`total_ms` integer NOT NULL,
	`slowest_ms` integer NOT NULL,
	PRIMARY KEY(`hour`, `account_id`, `target`, `origin`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `stragglers` (
	`seq` integer PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `streams` (
	`id` integer PRIMARY KEY NOT NULL,
	`account_id` text NOT NULL,
	`owner_id` text NOT NULL,
	`origin` text NOT NULL,
	`source_id` text NOT NULL,
	`type` text NOT NULL,
	`deleted` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `streams_by_owner` ON `streams` (`owner_id`,`origin`,`source_id`,`type`);--> statement-breakpoint
CREATE INDEX `streams_by_account` ON `streams` (`account_id`,`type`);--> statement-breakpoint
CREATE TABLE `usage` (
	`account_id` text NOT NULL,
	`month` text NOT NULL,
	`origin` text NOT NULL,
	`deliveries` integer NOT NULL,
	PRIMARY KEY(`account_id`, `month`, `origin`)
) WITHOUT ROWID;--> statement-breakpoint
INSERT INTO `accounts` (`id`, `name`, `created_at`) VALUES ('acc_00000000000default', 'Default', unixepoch() * 1000);
