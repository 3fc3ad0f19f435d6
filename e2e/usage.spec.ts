import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { configWith, paid } from "../test/support/bills.ts";
import { jsonl, session, user } from "../test/support/histories.ts";
import { named, put } from "../test/support/state-folder.ts";
import { sessionWith, test } from "./app.ts";

const onDay = (day: number, ...entries: object[]) =>
  entries.map((entry) => ({ ...entry, timestamp: new Date(2026, 2, day, 12).toISOString() }));

test("the bill fills by itself, and a bar leads to its sessions, their turns and what a request held", async ({
  launch,
  home,
}) => {
  const dir = join(home, "openclaw");
  process.env.OPENCLAW_STATE_DIR = dir;
  const call = {
    content: [{ type: "toolCall", id: "c", name: "read", arguments: { path: "app.log" } }],
    stopReason: "toolUse",
  };
  const log = {
    type: "message",
    message: { role: "toolResult", toolCallId: "c", toolName: "read", content: "line ".repeat(1600) },
  };
  const chat = [
    ...onDay(1, user("Read the log."), paid(1000, {}, call), log, paid(3010)),
    ...onDay(9, user("Thanks."), paid(3030)),
  ];
  put(dir, "openclaw.json", configWith());
  put(dir, "logs/config-audit.jsonl", [
    { ts: new Date(2026, 2, 5).toISOString(), event: "config.write", changedPaths: ["plugins.slots.contextEngine"] },
  ]);
  put(dir, "agents/main/sessions/chat.jsonl", named("chat", session(chat)));
  const idle = put(
    dir,
    "agents/ops/sessions/idle.jsonl",
    named("idle", session(onDay(9, user("[OpenClaw heartbeat poll]"), paid(500)))),
  );
  const window = await launch(sessionWith());
  const { page, button, region, pane } = window;
  const [usage, rows] = [region("My OpenClaw"), region("My OpenClaw").locator("tbody tr")];

  await button("My OpenClaw").click();
  await button("Kinds").click();
  await expect(rows).toHaveText([/^Chat3.*\$7\.34/, /^Heartbeats1.*\$0\.60/]);
  await expect(usage).toContainText(/engine changed.*Before: \$4\.21 a turn over 1 turn\. After: \$3\.73/);
  await expect(usage).toContainText("Not in these figures: Memory flushes");
  await window.review("usage");

  await button("Parts").click();
  await expect(rows.first()).toHaveText(/^Results of read2.*\$4\.00/);
  await page.getByText("The dearest single results").click();
  await expect(usage).toContainText(/app\.log.*2,000 tokens, sent 2 times, for \$4\.00/);
  await window.review("usage-parts");

  appendFileSync(idle, jsonl(onDay(9, { ...paid(400), id: "e3", parentId: "e2" })));
  await button(/^Mar 09 2026: Chat \$3\.13, Heartbeats \$1\.10/).click();
  await window.choose("Order", "dearest");
  await expect(rows).toHaveText([/chat.jsonl/, /idle.jsonl/]);
  await button("Turns").click();
  await button("Turn 2 of chat").click();
  await expect(pane.getByRole("table", { name: "Tokens by source" })).toContainText(/Tool results2,000read/);
  await window.review("anatomy-of-file");
  await window.tab("Overview");
  await expect(pane).toContainText(/Cost\$7\.34.*at the config's prices/);

  await button("My OpenClaw").click();
  await button("Zoom out").click();
  await window.choose("Agent", "ops");
  await expect(rows).toHaveText([/^Turn 1 of idle/]);
});
