import { expect } from "@playwright/test";
import { usersCodex } from "../test/support/users-codex.ts";
import { sessionWith, test } from "./app.ts";

test("threads that Codex made are listed, branched and archived, and the source is untouched", async ({
  launch,
  home,
  witness,
}) => {
  const codex = usersCodex(home, witness.baseUrl);
  try {
    const [source] = await codex.store(["The key is in ops/42.", "Thanks."], ["An old experiment."]);
    const before = source.rollout();
    const window = await launch(sessionWith());
    const { page, button, entries } = window;
    const row = (title: string) => page.getByRole("row", { name: title });

    await button("Your Codex threads").click();
    await expect(page.getByText("Supervision is off")).toBeVisible();
    await button("Connections…").click();
    await page.getByLabel("Codex home").fill(codex.codexHome);
    await button("Add a node").click();
    await page.getByLabel("Name of node 1").fill("build box");
    await page.getByLabel("WebSocket URL of node 1").fill(await codex.listen());
    await window.review("supervision-connections");
    await button("Save").click();
    await button("Switch on").click();
    await expect(row("The key is in ops/42.")).toContainText("stored");

    await row("The key is in ops/42.").getByRole("button", { name: "Continue as branch" }).click();
    await expect(entries).toContainText(["Imported 4 messages"]);
    await window.send("Where is the key?");
    expect(witness.last.texts("user").slice(-3)).toEqual(["The key is in ops/42.", "Thanks.", "Where is the key?"]);
    await expect(page.getByText("Its model is locked to mine/gpt-5.5.")).toBeVisible();
    await window.review("supervised-chat");
    await button("Delete the session").click();
    await button("Delete").click();
    await expect(page.getByRole("alert")).toContainText("protects its binding");
    await button("Cancel").click();

    await button("Your Codex threads").click();
    await expect(row("Where is the key?").getByRole("button", { name: "Archive…" })).toBeDisabled();
    await window.review("supervision");
    await row("An old experiment.").getByRole("button", { name: "Archive…" }).click();
    await button("Archive").click();
    await expect(page.getByRole("alert")).toContainText("Confirm that nothing else is running");
    await window.review("archive");
    await page.getByLabel("Nothing else is running this thread").check();
    await button("Archive").click();
    await expect(page.getByRole("row")).toHaveCount(3);
    await expect(row("An old experiment.")).toHaveCount(0);
    expect(source.rollout().equals(before)).toBe(true);

    await button("build box").click();
    await expect(page.getByText("A paired node gives metadata only")).toBeVisible();
    await expect(page.getByRole("table").getByRole("button", { disabled: false })).toHaveCount(0);

    await button("This computer").click();
    await row("Where is the key?").getByRole("button", { name: "Open its chat" }).click();
    await button("Release…").click();
    await window.review("release");
    await button("Release").click();
    await expect(page.getByText("This chat was released")).toBeVisible();
  } finally {
    await codex.close();
  }
});
