import { dialog, type OpenDialogOptions } from "electron";
import type { Dialogs } from "../lifecycle/app/dialogs.ts";
import { Output, type OutputKind } from "../lifecycle/support/output.ts";

/** None when the user cancels. */
export async function choosePaths(options: OpenDialogOptions): Promise<string[]> {
  return (await dialog.showOpenDialog(options)).filePaths;
}

/** Undefined when the user cancels. */
export async function choosePath(options: OpenDialogOptions): Promise<string | undefined> {
  return (await dialog.showOpenDialog(options)).filePaths[0];
}

/** None when the user cancels. */
export async function chooseFolders(title: string): Promise<string[]> {
  return (await dialog.showOpenDialog({ title, properties: ["openDirectory", "multiSelections", "showHiddenFiles"] }))
    .filePaths;
}

export const dialogs: Dialogs = {
  // It has no filter by extension, since files are told apart by content. OpenClaw's and Codex's folders are hidden.
  chooseFile: (title) => choosePath({ title, properties: ["openFile", "showHiddenFiles"] }),
  chooseScenario: () => choosePath({ title: "Choose a scenario", properties: ["openFile"] }),
};

export async function chooseSavePath(suggestedName: string): Promise<string | undefined> {
  const { canceled, filePath } = await dialog.showSaveDialog({ defaultPath: suggestedName });
  return canceled ? undefined : filePath;
}

export async function saveAs(suggestedName: string, kind: OutputKind, text: string): Promise<void> {
  const path = await chooseSavePath(suggestedName);
  if (path !== undefined) await new Output(path, kind).write(text);
}
