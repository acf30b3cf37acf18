import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, startHookline } from "../support/hookline.ts";
import { startReceiver } from "../support/receiver.ts";
import { describeInBrowser, field, fillIn, launchBrowser, link, openPage, sees } from "./browser.ts";

describeInBrowser("a page's session", () => {
  let hookline;
  let browser;
  let site;
  beforeAll(async () => {
    site = await startReceiver(
      (_, response) => void response.writeHead(200, { "content-type": "text/html" }).end(site.html),
    );
    [hookline, browser] = await Promise.all([startHookline({ vars: { PORTAL_ORIGINS: site.url } }), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser?.close(), hookline?.stop(), site?.stop()]));

  async function customer(name, options = {}) {
    const { id } = await hookline.api.post("/v1/projects", { name });
    return { id, name, ...(await hookline.api.post(`/v1/projects/${id}/portal-links`, options)) };
  }
  async function expired() {
    const old = await customer("Expired", { expires_in: 1 });
    await eventually(async () => expect((await hookline.as(old.token).request("GET", "/v1/me")).status).toBe(401));
    return old;
  }
  function embed(...addresses) {
    site.html = addresses.map((address) => `<iframe width="1200" height="400" src="${address}"></iframe>`).join("");
    return openPage(browser, site.url);
  }
  const belongsTo = (scope, { name }) => sees(scope.locator("header.topbar"), name);
  async function inNewTab(page, anchor) {
    const [tab] = await Promise.all([page.context().waitForEvent("page"), anchor.click({ modifiers: ["Control"] })]);
    await tab.bringToFront();
    return tab;
  }

  test.for([
    ["loads a page", "/portal"],
    ["changes only the fragment", "/portal/log"],
  ])("Back, Forward and a reload keep each project, when the second link %s", async ([, path]) => {
    const [acme, globex] = [await customer("Acme"), await customer("Globex")];
    const page = await openPage(browser, acme.url);
    await link(page, "Log").click();
    await page.goto(`${hookline.url}${path}#token=${globex.token}`);
    await belongsTo(page, globex);
    expect(page.url()).not.toContain(globex.token);

    for (const [move, owner] of [
      ["goBack", acme],
      ["reload", acme],
      ["goForward", globex],
      ["reload", globex],
      ["goBack", acme],
      ["goBack", acme],
    ]) {
      await page[move]();
      await belongsTo(page, owner);
    }
    await fillIn(page, "Add endpoint", { URL: `${site.url}/hook` }, "Add endpoint");
    await sees(page, "Signing secret");
    const count = async ({ id }) => (await hookline.api.get(`/v1/projects/${id}/endpoints`)).data.length;
    expect([await count(acme), await count(globex)]).toEqual([1, 0]);
  });

  test("two frames keep their own project and theme through a reload", async () => {
    const owners = [await customer("Acme"), await customer("Globex")];
    const themes = ["dark", "light"];
    const page = await embed(...owners.map(({ url }, index) => url.replace("#", `?theme=${themes[index]}#`)));
    const frameOf = (index) => page.locator("iframe").nth(index).contentFrame();
    async function expectOwn() {
      for (const [index, owner] of owners.entries()) {
        await belongsTo(frameOf(index), owner);
        expect(await frameOf(index).locator("html").getAttribute("data-theme")).toBe(themes[index]);
      }
    }
    for (const index of [0, 1]) await link(frameOf(index), "Log").click();
    for (const frame of page.mainFrame().childFrames()) {
      await Promise.all([frame.waitForNavigation(), frame.evaluate(() => location.reload())]);
    }
    await expectOwn();
    await page.reload();
    await expectOwn();
  });

  test("a frame with a stale link, or none, never shows another frame's project", async () => {
    const acme = await customer("Acme");
    const page = await embed(acme.url);
    await belongsTo(page.frameLocator("iframe"), acme);
    site.html = `<iframe src="${(await expired()).url}"></iframe><iframe src="${hookline.url}/portal"></iframe>`;
    await page.goto(`${site.url}/other`);
    await sees(page.locator("iframe").nth(0).contentFrame(), "This link has expired");
    await sees(page.locator("iframe").nth(1).contentFrame(), "This link is not valid");
  });

  test("a link opened in a new tab keeps the project, and the token is in no address or Referer that is sent", async () => {
    const acme = await customer("Acme");
    const page = await embed(acme.url);
    const sent = [];
    page.context().on("request", (request) => sent.push(request.url().split("#")[0], request.headers().referer));
    const tab = await inNewTab(page, link(page.frameLocator("iframe"), "Log"));
    await belongsTo(tab, acme);
    await tab.reload();
    await belongsTo(tab, acme);
    expect(tab.url()).toBe(`${hookline.url}/portal/log`);
    expect(sent).toContain(tab.url());
    expect(sent.join()).not.toContain(acme.token);
  });

  test("a stale link leaves a good portal session as it is, and says so", async () => {
    const [acme, deleted] = [await customer("Acme"), await customer("Deleted")];
    await hookline.api.delete(`/v1/projects/${deleted.id}`);
    const page = await openPage(browser, acme.url);
    await belongsTo(page, acme);
    for (const [token, words] of [
      [(await expired()).token, "has expired"],
      [deleted.token, "is not valid"],
      ["hlp_…", "is not valid"],
    ]) {
      await page.goto(`${hookline.url}/portal/endpoints#token=${token}`);
      await sees(page, `The link that you opened ${words}`);
      await page.reload();
      await belongsTo(page, acme);
    }
  });

  test("a stale or unfit link signs no operator out, and a new tab keeps the account", async () => {
    const { id } = await hookline.api.post("/v1/accounts", { name: "Second" });
    await hookline.as(hookline.token, { "x-account": id }).post("/v1/projects", { name: "Of the second" });
    const page = await openPage(browser, `${hookline.url}/#token=${hookline.token}`);
    await field(page, "Account").selectOption(id);
    const other = await page.context().newPage();
    for (const token of ["revoked", (await customer("Acme")).token]) {
      await other.goto(`${hookline.url}/log#token=${token}`);
      await sees(other, "The link that you opened is not valid");
      await other.reload();
      await link(other, "Projects").waitFor();
    }
    await page.bringToFront();
    await link(await inNewTab(page, link(page, "Projects")), "Of the second").waitFor();
  });
});
