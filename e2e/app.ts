import { rmSync } from "node:fs";
import { join } from "node:path";
import { test as base, _electron as electron, expect, type ElectronApplication, type Page } from "@playwright/test";
import { isBuildCurrent } from "../scripts/setup/build.js";
import { newFolder, ROOT } from "../test/support/folders.ts";
import { startWitness } from "../test/support/witness.ts";
import { review } from "./review.ts";

async function launchWindow(home: string, open?: object) {
  const { ELECTRON_RUN_AS_NODE: _inherited, ...inherited } = process.env;
  // The start page lists these folders.
  const usual = { OPENCLAW_STATE_DIR: join(home, "openclaw"), CODEX_HOME: join(home, "their-codex") };
  const env = { ...usual, ...inherited, TURNSCOPE_HOME: home, TURNSCOPE_OPEN: JSON.stringify(open ?? {}) };
  const app = await electron.launch({ args: [ROOT], env });
  const page = await app.firstWindow();
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  // The page exists before it has a size or has drawn anything, and screenshots and keys wait for neither.
  await page.waitForFunction(() => innerWidth > 0 && document.querySelector(".app"));

  return {
    app,
    errors,
    ...controlsOf(page),
    /** Answers the next native file dialog, which Playwright cannot reach. */
    answerFileDialog: (path: string) =>
      app.evaluate(({ dialog }, filePath) => {
        dialog.showSaveDialog = async () => ({ canceled: false, filePath });
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] });
      }, path),
  };
}

/** The same in the window and in a browser's tab. */
export function controlsOf(page: Page) {
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
  const region = (name: string) => page.getByRole("region", { name, exact: true });
  const entries = region("Conversation").getByRole("article");
  const type = async (text: string) => {
    // A dialog's effect can show before it closes, and text filled in behind it is silently lost.
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await page.getByLabel("Message", { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  };
  const idle = async (count: number) => {
    await expect(entries).toHaveCount(count);
    await expect(entries.last().getByText("running", { exact: true })).toHaveCount(0);
    await expect(button("Stop")).toHaveCount(0);
  };

  return {
    page,
    button,
    region,
    entries,
    type,
    idle,
    pane: page.getByRole("tabpanel"),
    tab: (name: string) => page.getByRole("tab", { name }).click(),
    choose: (label: string, option: string) =>
      page.getByRole("combobox", { name: label, exact: true }).selectOption(option),
    /** Types into the composer and waits until that has run. */
    async send(text: string) {
      await expect(region("Conversation")).toBeVisible();
      const before = await entries.count();
      await type(text);
      await idle(before + 1);
    },
    /** Plays the demo from the start page, to its end. */
    async demo() {
      await button("See the demo").click();
      await idle(9);
    },
    review: (name: string) => review(page, name),
  };
}

export const test = base.extend<{
  home: string;
  witness: Awaited<ReturnType<typeof startWitness>>;
  launch: (open?: object) => ReturnType<typeof launchWindow>;
}>({
  async home({ headless: _headless }, provide) {
    // Playwright's UI and watch modes run tests again without the set-up that builds.
    if (!isBuildCurrent()) throw new Error("The source has changed since it was built. Start the tests again.");
    const home = newFolder();
    await provide(home);
    rmSync(home, { recursive: true, force: true });
  },
  async witness({ headless: _headless }, provide) {
    const witness = await startWitness();
    await provide(witness);
    witness.close();
  },
  async launch({ home }, provide) {
    const launched: { app: ElectronApplication; errors: string[] }[] = [];
    await provide(async (open) => {
      const window = await launchWindow(home, open);
      launched.push(window);
      return window;
    });
    for (const { app } of launched) await app.close();
    expect(launched.flatMap(({ errors }) => errors)).toEqual([]);
  },
});

/** Opens a new session in place of the start page. */
export const sessionWith = (setup: object = {}) => ({ setup: { engine: "legacy", ...setup } });
export const sessionOn = ({ baseUrl }, setup: object = {}) =>
  sessionWith({ modelSource: "endpoint", baseUrl, ...setup });
