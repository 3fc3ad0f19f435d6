import type { Breakpoint } from "../domain/settings/choices.ts";
import type { Setup } from "../domain/settings/setup.ts";
import { evidentCommand } from "../domain/turn/commands.ts";
import { InputError } from "../support/errors.ts";
import { Page } from "./page.ts";

/**
 * Sends the prompt of a turn in the open file again, in a new session with the history before it. Resolves once that
 * is on show. What then goes wrong in the turn shows there.
 */
export async function replayHere(
  page: Page,
  { rootId, change, breakpoint }: { rootId: number; change: Partial<Setup>; breakpoint: Breakpoint },
): Promise<void> {
  const { app, viewedFile } = page;
  const prompt = viewedFile.file && (await app.manager.query(viewedFile.file.id, "prompt", { rootId }));
  if (!prompt || evidentCommand(prompt)) throw new InputError("This turn has no prompt that can be sent again");
  const { id } = await page.select((await viewedFile.startSession({ before: rootId, change })).id);
  app.setBreakpoints([...app.breakpoints, breakpoint]);
  page.submit(id, prompt).catch(() => undefined);
}
