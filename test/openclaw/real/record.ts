import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { writeFiles } from "../../support/folders.ts";
import { PLAYS } from "../conversations.ts";
import { describeDifference, differencesBetween, linesOf, readLog, sizeOf, writeLog } from "../log.ts";

// Installs OpenClaw, has it play the conversations with no network, says what changed, and writes the log anew.

const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
const npm = (...args: string[]) =>
  execFileSync("npm", args, { env: { ...process.env, PATH }, encoding: "utf8", stdio: ["ignore", "pipe", 2] }).trim();

const [wanted = "latest", wantedPlugin = "latest"] = process.argv.slice(2);
const versions = {
  openclaw: npm("view", `openclaw@${wanted}`, "version"),
  "@openclaw/codex": npm("view", `@openclaw/codex@${wantedPlugin}`, "version"),
};
const dir = join(homedir(), ".cache", "turnscope", `openclaw-${Object.values(versions).join("-")}`);

console.error(`Installing OpenClaw ${versions.openclaw} in ${dir}`);
writeFiles(dir, { "package.json": { private: true, dependencies: versions }, "home/.keep": "", "tmp/.keep": "" });
npm("install", "--prefix", dir, "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund");

const namespace = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
const play = (file: string) =>
  execFileSync("unshare", [...namespace, process.execPath, "--no-warnings", join(import.meta.dirname, file)], {
    cwd: dir,
    stdio: "inherit",
    env: {
      PATH,
      HOME: join(dir, "home"),
      TMPDIR: join(dir, "tmp"),
      NODE_COMPILE_CACHE: join(dir, "compiled"),
      NO_COLOR: "1",
      OPENCLAW_STATE_DIR: join(dir, "state"),
      OPENCLAW_NO_AUTO_UPDATE: "1",
      OPENCLAW_DISABLE_BONJOUR: "1",
      // OpenClaw installs its Codex plugin itself, from what npm has just cached.
      npm_config_offline: "true",
      npm_config_audit: "false",
      npm_config_cache: npm("config", "get", "cache"),
      npm_config_registry: npm("config", "get", "registry"),
    },
  });
play("play.ts");

const played = JSON.parse(readFileSync(join(dir, "played.json"), "utf8"));
const lines = PLAYS.flatMap(({ name }) => linesOf(name, played[name]));
const requestBytes = Object.fromEntries(PLAYS.map(({ name, runtime }) => [runtime, sizeOf(played[name])]));
const earlier = readLog();
const changes = differencesBetween(earlier.lines, lines).map(describeDifference);
writeLog({ versions, requestBytes, lines });
console.log(`\nFrom OpenClaw ${earlier.versions.openclaw} to ${versions.openclaw}:`);
console.log(changes.join("\n") || "nothing that the probe can see has changed.");
play("settings.ts");
play("starter.ts");
play("watch.ts");
play("pressure.ts");
play("bill.ts");
play("recommendation.ts");
play("container.ts");
