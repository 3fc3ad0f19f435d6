import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { parseInput } from "../../support/validation.ts";
import { findPath, listFolder, readWorkspaceText } from "./files.ts";

const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)\n---/s;
const frontMatterShape = z.object({
  name: z.string().optional(),
  description: z.string(),
  "disable-model-invocation": z.boolean().optional(),
});

/** The `SKILL.md` of each folder under `skills/`. */
export async function skillFiles(workspace: string, skillsFolder: string): Promise<string[]> {
  const folders = await listFolder(workspace, skillsFolder);
  const found = folders.map(async (folder) => findPath(await listFolder(workspace, folder), `${folder}/SKILL.md`));
  return (await Promise.all(found)).filter((path) => path !== undefined);
}

/** A skill's line in the catalog. Empty for one that the model is not to be told of. */
export async function catalogLine(workspace: string, path: string): Promise<string> {
  const [, yaml = ""] = FRONT_MATTER.exec(await readWorkspaceText(workspace, path)) ?? [];
  const { parse } = await import("yaml");
  const skill = parseInput(frontMatterShape, parse(yaml) ?? {}, "its front matter");
  if (skill["disable-model-invocation"]) return "";
  const line = `- ${skill.name ?? basename(dirname(path))}: ${skill.description.trim()} (${join(workspace, path)})`;
  return line.replaceAll("\n", " ");
}
