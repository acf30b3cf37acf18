CREATE TABLE `documents` (
	`id` integer PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `fresh` (
	`seq` integer PRIMARY KEY NOT NULL,
	`parcel` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `journal` (
	`id` integer PRIMARY KEY NOT NULL,
	`report` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `waiting` (
	`seq` integer PRIMARY KEY NOT NULL,
	`lane` text NOT NULL,
	`due_at` integer NOT NULL,
	`progress` text NOT NULL,
	`parcel` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `waiting_by_due` ON `waiting` (`lane`,`due_at`);