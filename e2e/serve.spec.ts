import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium, expect, type BrowserContext } from "@playwright/test";
import { listenOnLoopback, portOf } from "../src/lifecycle/support/loopback.ts";
import { turnscope } from "../test/support/cli.ts";
import { startGateway, summarizer } from "../test/support/gateway.ts";
import { INCIDENT } from "../test/support/histories.ts";
import { startServing, startTunnel } from "../test/support/served.ts";
import { put } from "../test/support/state-folder.ts";
import { controlsOf, test as base } from "./app.ts";

const MAIN = "agent:main:main";

const test = base.extend<{ laptop: BrowserContext }>({
  async laptop({ headless }, provide) {
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath, headless, args: ["--disable-quic"] });
    const context = await browser.newContext({ viewport: { width: 1440, height: 893 } });
    const errors: string[] = [];
    context.on("weberror", (error) => errors.push(error.error().message));
    context.on("console", (message) => message.text().includes("Content Security") && errors.push(message.text()));
    await provide(context);
    await browser.close();
    expect(errors).toEqual([]);
  },
});

async function openTab(laptop: BrowserContext, url: string) {
  const page = await laptop.newPage();
  await page.goto(url);
  return controlsOf(page);
}

test("through a tunnel: watch a gateway, follow a notification, keep an address, and take the session home", async ({
  home,
  laptop,
}) => {
  let isBroken = false;
  const assemble = async ({ messages }) =>
    isBroken ? Promise.reject(new Error("No index")) : { messages, estimatedTokens: 0 };
  using gateway = startGateway(join(home, "openclaw"), summarizer({ assemble }));
  for (const prompt of ["The vault is ops/42.", "Two."]) await gateway.turn(MAIN, prompt);
  put(home, "copies/incident.jsonl", INCIDENT);
  await using serving = await startServing(home);
  using tunnel = await startTunnel(serving.url);
  await laptop.addInitScript(() => {
    const shown: object[] = [];
    class Fake {
      static permission = "default";
      static requestPermission = () => (Fake.permission = "granted");
      constructor() {
        shown.push(this);
      }
    }
    Object.assign(window, { Notification: Fake, shown });
  });
  const { page, button, region, entries, tab, review } = await openTab(laptop, tunnel.url);
  await button("My OpenClaw").click();
  expect([page.url(), await page.evaluate(() => document.cookie)]).toEqual([expect.not.stringContaining("token"), ""]);
  await expect(region("My OpenClaw")).toContainText(MAIN);
  isBroken = true;
  await gateway.turn(MAIN, "Three.");
  await expect.poll(() => page.evaluate(() => (window as any).shown.length)).toBe(1);
  await page.evaluate(() => (window as any).shown[0].onclick());
  await expect(entries).toHaveCount(3);

  await entries.nth(1).getByText("Two.").first().click();
  await tab("Transcript");
  const address = page.url();
  const other = await openTab(laptop, address);
  await expect(other.page.getByRole("tab", { selected: true })).toHaveText(/Transcript/);
  await other.button("Open a file").click();
  await other.button("copies").click();
  await other.review("server-files");
  await other.button("incident.jsonl").click();
  await expect(other.page.getByRole("banner")).toContainText("incident.jsonl");
  await page.reload();
  await expect(entries).toHaveCount(3);
  await expect(page.getByRole("tab", { selected: true })).toHaveText(/Transcript/);
  expect(page.url()).toBe(address);

  await button("Export the recording").click();
  await page.getByLabel("Find in the export").fill("vault");
  await expect(page.getByRole("dialog")).toContainText("The vault is ops/42.");
  await review("served-export");
  const [download] = await Promise.all([page.waitForEvent("download"), button("Save…").click()]);
  await download.saveAs(join(home, download.suggestedFilename()));
  const { json } = await turnscope(home, ["trace", "ops/42", "recording.turnscope", "--json"]);
  expect(json.events[0]).toMatchObject({ state: "present", turn: 1 });
});

test("a dropped tunnel is told, a running turn goes on once, and a restarted server asks for its new address", async ({
  home,
  laptop,
  witness,
}) => {
  put(
    home,
    "settings.json",
    JSON.stringify({ version: 1, setup: { modelSource: "endpoint", baseUrl: witness.baseUrl }, trustedPlugins: [] }),
  );
  await using serving = await startServing(home);
  using tunnel = await startTunnel(serving.url);
  const { page, button, entries, send, type, idle, review } = await openTab(laptop, tunnel.url);
  await button("New session").first().click();
  await send("One.");
  const held = Promise.withResolvers<void>();
  witness.plan({ hold: held.promise, text: "Answered meanwhile." });
  await type("Two.");
  await expect.poll(() => witness.requests.length).toBe(2);
  await page.getByLabel("Message", { exact: true }).fill("A draft.");

  tunnel.drop();
  await expect(page.getByRole("alert")).toContainText("connection to Turnscope is lost");
  await review("tunnel-dropped");
  held.resolve();
  tunnel.restore();
  await idle(2);
  await expect(entries.last()).toContainText("Answered meanwhile.");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page.getByLabel("Message", { exact: true })).toHaveValue("A draft.");
  expect(witness.requests).toHaveLength(2);

  await serving.stop();
  await using restarted = await startServing(home);
  tunnel.restore(Number(restarted.url.port));
  await expect(page.getByRole("alert")).toContainText("Open the new address");
  await openTab(laptop, new URL(restarted.url.search, tunnel.url).href);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(entries).toHaveCount(2);
});

test("a browser gets nothing without the token, and a page on another port cannot use the cookie", async ({
  home,
  laptop,
}) => {
  await using serving = await startServing(home);
  const { origin, host, href } = serving.url;
  const page = await laptop.newPage();
  for (const address of [origin, `${origin}/?token=wrong`]) expect((await page.goto(address))!.status()).toBe(401);
  expect((await page.goto(href.replace("127.0.0.1", "other.localhost")))!.status()).toBe(403);
  expect((await page.goto(href))!.status()).toBe(200);

  const neighbour = await listenOnLoopback(async (_request, response) => void response.end("Another site"));
  await page.goto(`http://127.0.0.1:${portOf(neighbour.unref())}`);
  const outcome = await page.evaluate(
    (url) =>
      new Promise((resolve) =>
        Object.assign(new WebSocket(url), { onopen: () => resolve("open"), onerror: () => resolve("refused") }),
      ),
    `ws://${host}/socket?tab=1`,
  );
  expect(outcome).toBe("refused");
});

test("a setting can be emptied from a browser", async ({ home, laptop }) => {
  put(home, "settings.json", JSON.stringify({ version: 1, setup: { tokenBudget: 8000 }, trustedPlugins: [] }));
  await using serving = await startServing(home);
  const { page, button, entries } = await openTab(laptop, serving.url.href);
  await button("New session").click();
  await button("Settings").click();
  await page.getByLabel("Token budget").fill("");
  await button("Save").click();
  await expect(entries.last()).toContainText(/8,?000 →/);
});
