CREATE TABLE `request_keys` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`account_id` text NOT NULL,
	`project_id` text,
	`reserved` text NOT NULL,
	`is_answered` integer NOT NULL,
	`sealed` text NOT NULL,
	`version` integer DEFAULT 1 NOT NULL
);
--> statement-breakpoint
CREATE INDEX `request_keys_by_project` ON `request_keys` (`project_id`);--> statement-breakpoint
CREATE INDEX `request_keys_by_age` ON `request_keys` (`created_at`);--> statement-breakpoint
ALTER TABLE `endpoints` ADD `uid` text;--> statement-breakpoint
ALTER TABLE `endpoints` ADD `metadata` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `endpoints` ADD `secret_doubt` text;--> statement-breakpoint
CREATE UNIQUE INDEX `endpoints_by_uid` ON `endpoints` (`project_id`,`uid`) WHERE uid is not null;--> statement-breakpoint
ALTER TABLE `projects` ADD `metadata` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `sources` ADD `uid` text;--> statement-breakpoint
CREATE UNIQUE INDEX `sources_by_uid` ON `sources` (`project_id`,`uid`) WHERE uid is not null;