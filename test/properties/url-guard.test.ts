// Pure functions only: none of these URLs is ever fetched.
import fc from "fast-check";
import { expect, test } from "vitest";
import { HooklineError } from "../../src/core/errors.ts";
import { basicAuthorization, parseTargetUrl, urlProblem, withoutCredentials } from "../../src/core/url-guard.ts";
import { holds } from "./settings.ts";

const DEPLOYED = { allowHttp: false, allowLoopback: false };
const LOCAL = { allowHttp: true, allowLoopback: true };

const byte = fc.nat(255);
const startingWith = (...first) =>
  fc.array(byte, { minLength: 4, maxLength: 4 }).map((rest) => [...first, ...rest].slice(0, 4));
const loopback = startingWith(127);
const notLoopback = fc
  .oneof(...[[], [0], [10], [172, 16], [192, 168], [169, 254], [100, 64], [224]].map((first) => startingWith(...first)))
  .filter(([first]) => first !== 127);

const toNumber = (bytes) => bytes.reduce((sum, each) => sum * 256 + each);
const halves = (bytes) => [bytes.slice(0, 2), bytes.slice(2)].map((half) => toNumber(half).toString(16)).join(":");
const percentEncoded = (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&");
const fullWidth = (text) => text.replace(/[!-~]/g, (each) => String.fromCharCode(each.charCodeAt(0) + 0xfee0));

const IPV4_FORMS = [
  (bytes) => bytes.join("."),
  (bytes) => `${bytes.join(".")}.`,
  (bytes) => String(toNumber(bytes)),
  (bytes) => `0x${toNumber(bytes).toString(16)}`,
  (bytes) => bytes.map((each) => `0${each.toString(8)}`).join("."),
  ([first, ...rest]) => `${first}.${toNumber(rest)}`,
  (bytes) => percentEncoded(bytes.join(".")),
  (bytes) => fullWidth(bytes.join(".")),
];
const WRAPPED_FORMS = [
  (bytes) => `[::ffff:${bytes.join(".")}]`,
  (bytes) => `[::ffff:${halves(bytes)}]`,
  (bytes) => `[64:ff9b::${halves(bytes)}]`,
  (bytes) => `[2002:${halves(bytes)}::]`,
  (bytes) => `${bytes.join(".")}.nip.io`,
  (bytes) => `${bytes.join("-")}.sslip.io`,
  // The URL parser takes this for a name, and resolvers may not.
  (bytes) => `${bytes.join(".")}..`,
];
const spelt = (addresses, forms) => fc.tuple(addresses, fc.constantFrom(...forms)).map(([bytes, form]) => form(bytes));

const label = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/);
const publicHost = label.map((name) => `${name}.example.com`);
const internalName = fc
  .tuple(label, fc.constantFrom("", ".local", ".internal", ".localhost", ".home.arpa", ".svc", ".lan"))
  .map((parts) => parts.join(""))
  .filter((name) => name !== "localhost");
const respelt = (names) =>
  fc
    .tuple(fc.mixedCase(names), fc.constantFrom(String, percentEncoded, fullWidth), fc.constantFrom("", ".", "。"))
    .map(([name, form, end]) => form(name) + end);

const urlOf = (hosts) =>
  fc
    .tuple(
      fc.constantFrom("https://", "http://", "HTTPS://", "https:\\\\", " https://"),
      fc.constantFrom("", "user:password@", "example.com@"),
      hosts,
      fc.constantFrom("", ":443", ":8080"),
      fc.constantFrom("", "/hook?to=example.com", "#@example.com", "\\@example.com"),
    )
    .map((parts) => parts.join(""));

test("a deployment refuses every address and internal name, in any spelling", () => {
  const addresses = spelt(fc.oneof(loopback, notLoopback), [...IPV4_FORMS, ...WRAPPED_FORMS]);
  const ipv6 = fc.oneof(fc.ipV6(), fc.constantFrom("::1", "::", "fe80::1", "fd00::1")).map((text) => `[${text}]`);
  const hosts = fc.oneof(addresses, ipv6, respelt(internalName), respelt(fc.constant("localhost")));
  holds(fc.property(urlOf(hosts), (url) => urlProblem(url, { ...DEPLOYED, allowHttp: true }) !== null));
});

test("a local run allows loopback, and nothing else private", () => {
  const allowed = fc.oneof(spelt(loopback, IPV4_FORMS), respelt(fc.constant("localhost")), fc.constant("[::1]"));
  holds(fc.property(urlOf(allowed), (url) => urlProblem(url, LOCAL) === null));
  const refused = fc.oneof(spelt(notLoopback, [...IPV4_FORMS, ...WRAPPED_FORMS]), respelt(internalName));
  holds(fc.property(urlOf(refused), (url) => urlProblem(url, LOCAL) !== null));
});

test("a public https URL is kept as written, and http is refused", () => {
  holds(
    fc.property(publicHost, fc.webPath(), fc.webQueryParameters(), (host, path, query) => {
      const url = `https://${host}${path}?${query}`;
      expect(parseTargetUrl(url, DEPLOYED, "url")).toEqual({ url, credentials: null });
      expect(urlProblem(url.replace("https", "http"), DEPLOYED)).toMatch(/https/);
    }),
  );
});

test("credentials are masked, survive the mask being sent back, and reach Basic auth as typed", () => {
  const typed = fc.string({ unit: "grapheme", minLength: 1 });
  holds(
    fc.property(label, typed, publicHost, (user, password, host) => {
      const target = parseTargetUrl(`https://${user}:${encodeURIComponent(password)}@${host}/in`, DEPLOYED, "url");
      expect(target.url).toBe(`https://********:********@${host}/in`);
      expect(withoutCredentials(target.url)).toBe(`https://${host}/in`);
      const expected = `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
      expect(basicAuthorization(target.credentials)).toBe(expected);
      expect(parseTargetUrl(target.url, DEPLOYED, "url", target)).toEqual(target);
      expect(() => parseTargetUrl(target.url.replace(".com", ".org"), DEPLOYED, "url", target)).toThrow(/same host/);
    }),
  );
});

test("any text is either refused with a reason, or gives a URL that passes again at sending", () => {
  const pieces = fc.constantFrom(..."/\\@:.#?% \t\0[]é\ud800", "https://", "example.com", "*", "127.1", "a");
  const texts = fc.string({ unit: pieces }).chain((text) => fc.constantFrom(text, `https://${text}.example.com`));
  holds(
    fc.property(texts, (text) => {
      const parse = () => parseTargetUrl(text, DEPLOYED, "url");
      if (urlProblem(text, DEPLOYED)) return void expect(parse).toThrow(HooklineError);
      const sent = withoutCredentials(parse().url);
      expect(urlProblem(sent, DEPLOYED)).toBeNull();
      expect(new URL(sent)).toMatchObject({ host: new URL(text).host, username: "", password: "" });
      expect(new URL(sent).hostname.replace(/\.$/, "").split(".")).not.toContain("");
    }),
    5000,
  );
});
