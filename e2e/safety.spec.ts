import { once } from "node:events";
import { createServer } from "node:http";
import { expect } from "@playwright/test";
import { ours } from "../test/support/calls.ts";
import { engineWith, writePlugin } from "../test/support/plugins.ts";
import { sessionOn, test } from "./app.ts";

test("markup from a user, a model, a tool or a plugin stays text in every pane", async ({ launch, home, witness }) => {
  const fetched: unknown[] = [];
  await using images = createServer(({ url }, response) => void response.end(void fetched.push(url)));
  await once(images.listen(0, "127.0.0.1"), "listening");
  const image = `http://127.0.0.1:${(images.address() as any).port}/pixel.png`;
  const markup = `<img class="planted" src="${image}" onerror="document.title='run'"><script>document.title='run'</script> ![a](${image}) [b](javascript:alert(1))`;

  const text = JSON.stringify(markup);
  const body = `${engineWith(`info: { id: "fixture", name: ${text} },`)}
    api.registerTool({ name: "fetch_page", description: ${text}, parameters: { type: "object" },
      execute: async () => ({ content: [{ type: "text", text: ${text} }] }) });`;
  const window = await launch(
    sessionOn(witness, {
      engine: writePlugin(home, body, { name: "<img class=planted>", manifest: { id: "fixture", name: markup } }),
    }),
  );
  const { page, pane, entries } = window;
  const rendered = page.locator(".planted, a[href], img, body script");
  await expect(page.getByRole("dialog")).toContainText("<img class=planted>");
  await expect(rendered).toHaveCount(0);
  await page.getByRole("dialog").getByRole("button", { name: /^Run/ }).click();
  await expect(entries).toHaveCount(1);

  witness.plan(ours("fetch_page", {}), { text: markup });
  for (const said of [markup, "And again."]) await window.send(said);
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await expect(pane.locator(".loading")).toHaveCount(0);
    for (const row of (await pane.locator(".row > summary").all()).slice(0, 6)) await row.click();
    await expect(rendered).toHaveCount(0);
  }
  await window.tab("Transcript");
  await expect(pane.locator(".row", { hasText: '<img class="planted"' })).toHaveCount(3);
  expect([await page.title(), fetched]).toEqual(["Turnscope", []]);
});
