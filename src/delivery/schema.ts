import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Progress } from "../core/delivery.ts";
import type { Parcel } from "../core/message.ts";
import type { Report } from "./ports.ts";

const parcel = () => text("parcel", { mode: "json" }).$type<Parcel>().notNull();

/** Deliveries that are due and have never been tried. Most live only here, where no index costs a billed row. */
export const fresh = sqliteTable("fresh", { seq: integer("seq").primaryKey(), parcel: parcel() });

/** Asked for by hand; a retry; a first attempt that was put off; started again by a recover. */
export type Lane = "manual" | "retry" | "scheduled" | "replay";

/** Every other delivery with an attempt to come. */
export const waiting = sqliteTable(
  "waiting",
  {
    seq: integer("seq").primaryKey(),
    lane: text("lane").$type<Lane>().notNull(),
    dueAt: integer("due_at").notNull(),
    progress: text("progress", { mode: "json" }).$type<Progress>().notNull(),
    parcel: parcel(),
  },
  (table) => [index("waiting_by_due").on(table.lane, table.dueAt)],
);

/** What D1 does not have yet, oldest first. */
export const journal = sqliteTable("journal", {
  id: integer("id").primaryKey(),
  report: text("report", { mode: "json" }).$type<Report>().notNull(),
});

/** Single values: the object's identity and configuration, and its running state. */
export const documents = sqliteTable("documents", {
  id: integer("id").primaryKey(),
  value: text("value", { mode: "json" }).notNull(),
});
