import { writeFile } from "node:fs/promises";
import { dialog, type OpenDialogOptions } from "electron";

/** Undefined when the user cancels. */
export async function choosePath(options: OpenDialogOptions): Promise<string | undefined> {
  return (await dialog.showOpenDialog(options)).filePaths[0];
}

export async function saveAs(suggestedName: string, text: string): Promise<void> {
  const { canceled, filePath } = await dialog.showSaveDialog({ defaultPath: suggestedName });
  if (!canceled) await writeFile(filePath, text);
}
