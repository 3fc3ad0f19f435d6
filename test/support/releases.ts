import { cpSync, globSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { ROOT } from "./folders.ts";

const RELEASES_DIR = join(ROOT, "test", "releases");
/** The files whose paths are followed. In a recording or a rollout, a path is only history. */
const FILES_WITH_PATHS = [
  "settings.json",
  "supervision.json",
  "sessions/*/session.json",
  "scenario.json5",
  "evaluations/*/*.json",
  "gateway/openclaw.json",
];

function releaseIn(name: string) {
  const dir = join(RELEASES_DIR, name);
  const expected = JSON5.parse(readFileSync(join(dir, "expected.json5"), "utf8"));
  const moved = (json: string, home: string) =>
    json.replaceAll(new RegExp(`${expected.madeIn}(?:/home)?`, "g"), () => JSON.stringify(home).slice(1, -1));

  /** Makes `home` a copy of the release's, with its other files inside. Returns what is expected of that copy. */
  function restore(home: string) {
    for (const entry of readdirSync(dir))
      cpSync(join(dir, entry), entry === "home" ? home : join(home, entry), { recursive: true });
    for (const file of globSync(FILES_WITH_PATHS, { cwd: home }))
      writeFileSync(join(home, file), moved(readFileSync(join(home, file), "utf8"), home));
    // Git keeps no empty folder.
    for (const id of readdirSync(join(home, "sessions")))
      mkdirSync(join(home, "sessions", id, "workspace"), { recursive: true });
    return JSON.parse(moved(JSON.stringify(expected), home));
  }
  return { name, expected, restore };
}

/** What each earlier release stored. */
export const RELEASES = readdirSync(RELEASES_DIR, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => releaseIn(name));
