import { expect, type ElectronApplication } from "@playwright/test";
import { CALL_CHANNEL, CHANGED_CHANNEL } from "../src/preload/bridge.ts";
import { sessionWith, test } from "./app.ts";

/** Holds back the answers to one query until `release`, so that no clock decides what is seen meanwhile. */
function hold(app: ElectronApplication, name: string) {
  return app.evaluateHandle(
    ({ webContents }, [channel, held]) => {
      const { ipc } = webContents.getAllWebContents()[0];
      const answer = ipc["_invokeHandlers"].get(channel);
      const { promise, resolve: release } = Promise.withResolvers<void>();
      const gate = { asked: 0, release };
      ipc.removeHandler(channel);
      ipc.handle(channel, async (event, method, request) => {
        if (request?.name !== held) return answer(event, method, request);
        gate.asked += 1;
        return (await Promise.all([answer(event, method, request), promise]))[0];
      });
      return gate;
    },
    [CALL_CHANNEL, name],
  );
}

test("rows stay while their filter loads, and never stand in for another selection's", async ({ launch }) => {
  const { app, pane, entries, send, tab } = await launch(sessionWith());
  for (const text of ["One.", "Two."]) await send(text);
  await tab("Transcript");
  const rows = pane.locator(".row");
  await expect(rows).toHaveCount(4);

  const gate = await hold(app, "rows");
  await pane.getByRole("searchbox").fill("Two");
  await expect(rows.locator("mark").first()).toHaveText("Two");
  await expect(rows).toHaveCount(4);

  await entries.first().getByRole("button").first().click();
  await expect(pane).toContainText("Loading…");
  await expect(rows).toHaveCount(0);
  await gate.evaluate(({ release }) => release());
  await expect(rows).toHaveCount(2);
});

test("a query is asked again only for its own conversation, and once for all that it missed", async ({ launch }) => {
  const { app, page, pane, send, tab } = await launch(sessionWith());
  await send("/pin OPS-7731");
  await tab("Pins");
  await expect(pane).toContainText("No turn has run yet");
  const gate = await hold(app, "pins");
  const asked = () => gate.evaluate((each) => each.asked);
  await send("The ticket is OPS-7731.");
  await send("What is the ticket?");
  expect(await asked()).toBe(1);
  await gate.evaluate(({ release }) => release());
  await expect(pane.locator(".trail")).toContainText("2 present");

  const id = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("session")!;
  const askedAfter = async (conversation: string) => {
    await app.evaluate(
      ({ webContents }, [channel, name]) =>
        webContents.getAllWebContents()[0].send(channel, [{ conversation: name, revision: 1e6 }]),
      [CHANGED_CHANNEL, conversation],
    );
    await page.evaluate(() => window.turnscope.call("state", undefined));
    return asked();
  };
  // The last turn's closing records may still be announced.
  await expect(async () => {
    const before = await asked();
    expect([await askedAfter("another"), await askedAfter(id)]).toEqual([before, before + 1]);
  }).toPass();
});
