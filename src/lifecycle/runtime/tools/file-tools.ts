import { relative, resolve } from "node:path";
import { z } from "zod";
import { TOOLS } from "../../domain/turn/tool-names.ts";
import { head } from "../../support/basics.ts";
import { InputError } from "../../support/errors.ts";
import { findPath, listFolder, readWorkspaceText } from "../workspace/files.ts";
import { defineTool } from "./define.ts";

const SNIPPET_CHARS = 700;

const excerptShape = z.object({
  path: z.string(),
  from: z.int().min(1).default(1).describe("The first line."),
  lines: z.int().min(1).optional(),
});

async function excerpt(
  workspace: string,
  { path, from, lines = Infinity }: z.infer<typeof excerptShape>,
): Promise<string> {
  return (await readWorkspaceText(workspace, path))
    .split("\n")
    .slice(from - 1, from - 1 + lines)
    .join("\n");
}

async function memoryFiles(workspace: string): Promise<string[]> {
  const top = await listFolder(workspace);
  const notes = await listFolder(workspace, findPath(top, "memory") ?? "memory");
  const named = ["MEMORY.md", "BOOTSTRAP.md"].flatMap((name) => findPath(top, name) ?? []);
  return [...named, ...notes.filter((path) => /\.md$/i.test(path))];
}

export const memorySearchTool = defineTool(
  {
    name: TOOLS.memorySearch,
    description: "Find the lines of MEMORY.md and memory/*.md that share the most words with a query.",
    input: z.object({ query: z.string().min(1).max(1000), maxResults: z.int().min(1).max(50).default(6) }),
  },
  async ({ query, maxResults }, { workspace }) => {
    const words = new Intl.Segmenter(undefined, { granularity: "word" });
    const segments = [...words.segment(query.toLowerCase())].filter(({ isWordLike }) => isWordLike);
    const wanted = [...new Set(segments.map(({ segment }) => segment))];
    const hits: { path: string; line: number; score: number; snippet: string }[] = [];
    const unreadable: string[] = [];
    for (const path of await memoryFiles(workspace)) {
      const text = await readWorkspaceText(workspace, path).catch(() => (unreadable.push(path), ""));
      for (const [index, line] of text.split("\n").entries()) {
        const lowered = line.toLowerCase();
        const score = wanted.filter((word) => lowered.includes(word)).length / wanted.length;
        if (score > 0) hits.push({ path, line: index + 1, score, snippet: head(line, SNIPPET_CHARS) });
      }
    }
    const results = hits.toSorted((a, b) => b.score - a.score).slice(0, maxResults);
    return JSON.stringify({ results, ...(unreadable.length > 0 && { unreadable }) });
  },
);

export const memoryGetTool = defineTool(
  { name: TOOLS.memoryGet, description: "Read lines of MEMORY.md or of a file in memory/.", input: excerptShape },
  async (request, { workspace }) => {
    const wanted = relative(workspace, resolve(workspace, request.path)).replaceAll("\\", "/");
    const path = findPath(await memoryFiles(workspace), wanted);
    if (!path) throw new InputError(`${request.path} is not one of the memory files`);
    return excerpt(workspace, { ...request, path });
  },
);

/** For the built-in runtime, which has no shell to read a skill or HEARTBEAT.md with. */
export const readTool = defineTool(
  { name: TOOLS.read, description: "Read lines of a text file in the workspace.", input: excerptShape },
  (request, { workspace }) => excerpt(workspace, request),
);
