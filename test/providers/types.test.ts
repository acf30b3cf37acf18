import { expect, test } from "vitest";
import { FORM, judge, sampleOf } from "./requests.ts";
import { judgeSigned } from "./signing.ts";

test.each([
  ["ChannelPrefix=whatsapp&EventType=DELIVERED&MessageStatus=delivered&SmsStatus=delivered", "message.delivered"],
  ["EventType=READ&MessageStatus=read", "message.read"],
  ["SmsStatus=received&Body=hi", "message.received"],
  ["EventType=onMessageAdded&Body=hi", "onMessageAdded"],
  ["CallStatus=completed&RecordingSid=RE1", "call.completed"],
  ["CallSid=CA1&RecordingStatus=completed", "recording.completed"],
  ["CallStatus=completed&RecordingStatus=completed&TranscriptionStatus=failed", "transcription.failed"],
  ["ConferenceSid=CF1&StatusCallbackEvent=participant-join", "participant-join"],
  ["StreamEvent=stream-started", "stream-started"],
  ["AnsweredBy=human&CallSid=CA1", "answered_by.human"],
  ["AnsweredBy=human&CallStatus=in-progress", "call.in-progress"],
  ["Level=ERROR&PayloadType=application%2Fjson&Payload=%7B%7D", "debugger.error"],
])("Twilio's %s is %s, and a sample can have that type", (body, type) => {
  expect(judgeSigned("twilio", body, FORM).type).toBe(type);
  expect(judge("twilio", sampleOf("twilio", { type })).type).toBe(type);
});

test.each([
  ["hubspot", [{ eventType: "contact.creation" }], {}, "contact.creation"],
  ["hubspot", { subscriptionType: "deal.creation" }, {}, "deal.creation"],
  ["gitlab", { text: "templated" }, { "x-gitlab-event": "Tag Push Hook" }, "tag_push"],
  ["gitlab", { text: "templated" }, { "x-gitlab-event": "Job Hook" }, "build"],
  ["gitlab", { text: "templated" }, { "x-gitlab-event": "Confidential Issue Hook" }, "issue"],
  ["bitbucket", { eventKey: "pr:opened" }, {}, "pr:opened"],
  ["vercel", [{ type: "stderr" }, { type: "stderr" }], {}, "stderr"],
  ["sendgrid", '{"event":"open"}\r\n{"event":"click"}\r\n', {}, "batch"],
  ["standard", { event: "bot.done" }, {}, "bot.done"],
  ["standard", { event: "b", event_type: "a" }, {}, "a"],
  ["hmac", { eventType: "a.b" }, {}, "a.b"],
  ["hmac", { event: { type: "a.b" } }, {}, "a.b"],
  ["hmac", [{ type: "a.b" }, { type: "a.b" }], {}, "a.b"],
  ["hmac", '{"type":"a.b"}\n{"type":"a.c"}', {}, "batch"],
  ["hmac", "type=subscribe&data%5Bid%5D=1", FORM, "subscribe"],
  ["hmac", { n: 1 }, { "ce-type": "com.example.created" }, "com.example.created"],
  ["hmac", "See https://example.com/?a=1&type=b", {}, "unknown"],
  ["hmac", { url: "https://example.com/?a=1&type=b" }, FORM, "unknown"],
])("%s's %j with %j is %s", (provider, body, headers, type) => {
  expect(judgeSigned(provider, body, headers).type).toBe(type);
});

test("a batch that is too long to read to its end is not given its first events' type", () => {
  const typeOf = (count) => judgeSigned("hmac", '{"type":"a"}\n'.repeat(count)).type;
  expect([typeOf(50_000), typeOf(50_001)]).toEqual(["a", "batch"]);
});
