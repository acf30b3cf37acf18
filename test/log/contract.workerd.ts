import { describe } from "vitest";
import { appending } from "./appending.ts";
import { onEachLayout } from "./fixture.ts";
import { recording } from "./recording.ts";
import { removal } from "./removal.ts";

// What `MessageLog` promises. The parts run from one file, as each file loads the whole Worker.

onEachLayout((shards) => {
  describe("appending and the outbox", () => appending(shards));
  describe("recording and reading", () => recording(shards));
  describe("removal", () => removal(shards));
});
