import { globSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { sessionOn, test } from "./app.ts";

test("a session whose recording was damaged opens, says what is lost, and goes on", async ({
  launch,
  home,
  witness,
}) => {
  const first = await launch(sessionOn(witness));
  await first.send("The key is in ops/42.");
  await first.app.close();
  writeFileSync(globSync(join(home, "sessions", "*", "recording.sqlite"))[0], "Not a database. ".repeat(99));

  const { entries, send, page } = await launch();
  await expect(entries).toHaveText([/are lost.*goes on from the 2 messages/]);
  await send("Where is the key?");
  expect(witness.last.all).toMatch(/ops\/42.*Where is the key\?/s);
  await expect(page.getByRole("alert")).toHaveCount(0);
});
