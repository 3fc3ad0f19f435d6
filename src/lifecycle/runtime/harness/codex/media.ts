import type { ImageBlock } from "../../../domain/engine/messages.ts";
import { pathInside } from "../../workspace/files.ts";
import { readImage, toImage } from "../../workspace/images.ts";
import type { v2 } from "./generated/index.ts";

/** A generated image: the very file that Codex saved, if it is in one of `folders`, and else the copy in the item. */
export async function generatedImage(
  item: v2.ThreadItem & { type: "imageGeneration" },
  folders: string[],
): Promise<ImageBlock> {
  const { savedPath = "" } = item;
  const file = savedPath && (await Promise.any(folders.map((folder) => pathInside(folder, savedPath))).catch(() => ""));
  if (file) return readImage(file);
  if ("result" in item && item.result) return toImage(Buffer.from(item.result, "base64"), "The generated image");
  throw new Error(
    savedPath ? `${savedPath} is in neither Codex's home nor the workspace` : `its status is ${item.status}`,
  );
}
