import { glob, stat } from "node:fs/promises";
import { join } from "node:path";
import { wordsIn } from "../domain/turn/origin.ts";
import { head } from "../support/basics.ts";
import { MEGABYTE } from "../support/bytes.ts";
import { RolloutImporter } from "./codex/importer.ts";
import { LineFile } from "./index/line-file.ts";
import type { FoundFile, UsualFolder } from "./index/status.ts";
import { codexRollout } from "./known/codex-rollout.ts";
import type { FileFormat } from "./known/format.ts";
import { openclawSession } from "./known/openclaw-session.ts";
import { openclawStore } from "./known/openclaw-store.ts";
import { SessionImporter } from "./openclaw/importer.ts";
import { SIDE_FILES, usualCodexHome, usualStateDir } from "./openclaw/state-paths.ts";
import { learnSecretsAround } from "./openclaw/state-secrets.ts";
import { promptAt } from "./source/prompts.ts";

const LISTED_PER_FOLDER = 200;
/** A first prompt comes after the instructions, which can be long. */
const TITLE_WITHIN_BYTES = MEGABYTE / 4;
const TITLE_CHARS = 200;
const ROLLOUTS = "{sessions,archived_sessions}/**/rollout-*.{json,jsonl,jsonl.zst,jsonl.gz}";

export const usualPaths = (): [openclaw: string, codex: string] => [usualStateDir(), usualCodexHome()];

/** A listing goes by names, to stay quick. Opening a file goes by its content. */
function folders(): (Pick<UsualFolder, "name" | "path"> & { patterns: [string, FileFormat][] })[] {
  const [openclaw, codex] = usualPaths();
  return [
    {
      name: "OpenClaw",
      path: openclaw,
      patterns: [
        ["agents/*/agent/openclaw-agent.sqlite", openclawStore],
        ["agents/*/sessions/*.jsonl*", openclawSession],
        [`agents/*/agent/codex-home/${ROLLOUTS}`, codexRollout],
      ],
    },
    { name: "Codex", path: codex, patterns: [[ROLLOUTS, codexRollout]] },
  ];
}

function firstPromptOf({ path, format }: FoundFile): string | undefined {
  if (format === openclawStore.id || /\.(?:zst|gz)$/.test(path)) return undefined;
  try {
    const lines = new LineFile(path, { end: TITLE_WITHIN_BYTES });
    using importer = format === codexRollout.id ? new RolloutImporter([lines]) : new SessionImporter(lines);
    while (importer.scan());
    const [prompt] = importer.conversation().events.flatMap((event) => (event.kind === "turn" && event.prompt) || []);
    return prompt && head(wordsIn(promptAt(prompt)), TITLE_CHARS);
  } catch {
    // It is listed all the same, and opening it says what is wrong.
    return undefined;
  }
}

/** The newest files that OpenClaw and Codex keep on this machine. */
export async function listUsualFolders(): Promise<UsualFolder[]> {
  const listings = folders().map(async ({ name, path: cwd, patterns }): Promise<UsualFolder> => {
    const found: FoundFile[] = [];
    learnSecretsAround(cwd);
    for (const [pattern, { id: format, name: formatName }] of patterns) {
      for await (const relative of glob(pattern, { cwd })) {
        const path = join(cwd, relative);
        const stats = SIDE_FILES.test(relative) ? undefined : await stat(path).catch(() => undefined);
        if (stats?.isFile()) found.push({ path, format, formatName, bytes: stats.size, modifiedAt: stats.mtimeMs });
      }
    }
    const newest = found.toSorted((a, b) => b.modifiedAt - a.modifiedAt).slice(0, LISTED_PER_FOLDER);
    return {
      name,
      path: cwd,
      total: found.length,
      files: newest.map((file) => ({ ...file, firstPrompt: firstPromptOf(file) })),
    };
  });
  return Promise.all(listings);
}
