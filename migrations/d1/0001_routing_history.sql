CREATE TABLE `past_subscriptions` (
	`endpoint_id` text NOT NULL,
	`account_id` text NOT NULL,
	`project_id` text NOT NULL,
	`ended_at` integer NOT NULL,
	`until` text NOT NULL,
	`event_types` text NOT NULL,
	`sources` text NOT NULL,
	`account_events` text NOT NULL,
	`since` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `past_subscriptions_by_project` ON `past_subscriptions` (`project_id`,`endpoint_id`);--> statement-breakpoint
CREATE INDEX `past_subscriptions_with_account_events` ON `past_subscriptions` (`account_id`) WHERE account_events != '[]';--> statement-breakpoint
CREATE TABLE `delivery_reasons` (
	`target` text NOT NULL,
	`seq` integer NOT NULL,
	`version` integer NOT NULL,
	`reason` text NOT NULL,
	PRIMARY KEY(`target`, `seq`)
) WITHOUT ROWID;
--> statement-breakpoint
ALTER TABLE `emails` ADD `tries` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `emails` ADD `failure` text;--> statement-breakpoint
ALTER TABLE `endpoints` ADD `off_periods` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `endpoints` ADD `is_customer_url` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `endpoints` ADD `listener_key` text;--> statement-breakpoint
UPDATE `endpoints` SET `off_periods` = json_array(json(`last_off`)) WHERE `last_off` IS NOT NULL;--> statement-breakpoint
INSERT INTO `past_subscriptions`
SELECT e.`id`, e.`account_id`, e.`project_id`, unixepoch() * 1000, p.value -> 'until', p.value -> 'eventTypes',
	p.value -> 'sources', p.value -> 'accountEvents', iif(p.key = 0, e.`since`, e.`earlier` -> (p.key - 1) -> 'until')
FROM `endpoints` e, json_each(e.`earlier`) p;--> statement-breakpoint
UPDATE `endpoints` SET `since` = `earlier` -> '$[#-1].until', `earlier` = '[]' WHERE `earlier` != '[]';--> statement-breakpoint
INSERT INTO `bookmarks` (`name`, `value`) VALUES ('install', 'i' || lower(hex(randomblob(8))));--> statement-breakpoint
-- Who set a URL was not recorded. It takes two edits to lose a source and then be moved by a portal user.
UPDATE `endpoints` SET `is_customer_url` = true
WHERE `version` >= 3 AND `sources` = '[]' AND `account_events` = '[]' AND `expires_at` IS NULL;--> statement-breakpoint
UPDATE `sources` SET `version` = `version` + 1;--> statement-breakpoint
INSERT OR IGNORE INTO `chores` (`subject`, `changed_at`, `due_at`) SELECT `id`, 0, 0 FROM `sources`;
