import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { fileURLToPath } from "node:url";
import { describeGap, isGap } from "../../../domain/engine/gaps.ts";
import type { LogEntry } from "../../../domain/spans.ts";
import { reportOnce } from "./link.ts";

const MISSING_EXPORT = /module '(openclaw[^']*)' does not provide an export named '(\w+)'/;
const READ_OF_UNDEFINED = /^Cannot read properties of undefined \(reading '(\w+)'\)/;
/** The system takes a socket's path of about a hundred bytes, and a plugin's home here is longer than that by itself. */
const LONG_SOCKET_PATH = /\b(?:connect|listen) EINVAL\b[^/]*(\/.{104,})/;
const TOP_FRAME = /^\s+at .*?((?:file:\/\/)?(?:\/|[A-Za-z]:[\\/])[^():\n]+):(\d+):\d+/m;

/** The members of OpenClaw that were asked for and are absent: each one's whole path, by its own name. */
const missed = new Map<string, string>();

/**
 * Names each member that is asked for and absent. It stays `undefined`, because plugins probe for optional ones.
 * One that is not `real`, where those are known, is the plugin's own mistake.
 */
export function reportingMissing<T extends object>(
  name: string,
  level: LogEntry["level"],
  members: T,
  real?: readonly string[],
): T {
  const has = (target: T, member: string | symbol): boolean => {
    if (member in target) return true;
    if (typeof member === "symbol" || ["then", "default", "__esModule", "toJSON"].includes(member)) return false;
    const [path, isReal] = [`${name}.${member}`, real?.includes(member) ?? true];
    if (isReal && /^\w+$/.test(member)) missed.set(member, path);
    if (isReal) reportOnce(level, describeGap(path), path);
    else reportOnce(level, `${path} is not a member that OpenClaw is known to have`);
    return false;
  };
  // jiti asks with `in` before it reads an imported name.
  return new Proxy(members, {
    has,
    get: (target, member) => (has(target, member) ? Reflect.get(target, member) : undefined),
  });
}

/** The name of what was `undefined` when `member` was read from it, and of what that had been assigned from. */
function holdersOf(member: string, { stack = "" }: Error): string[] {
  const [, location = "", line] = TOP_FRAME.exec(stack) ?? [];
  try {
    const source = readFileSync(location.startsWith("file:") ? fileURLToPath(location) : location, "utf8");
    // A chain of members may be broken over lines.
    const near = source.split("\n").slice(Math.max(0, Number(line) - 2), Number(line));
    const reads = near.join("").matchAll(new RegExp(String.raw`(\w+)!?\s*\.${member}\b`, "g"));
    return [...reads].flatMap(([, holder = ""]) => [
      holder,
      new RegExp(String.raw`\b${holder}\s*=\s*[\w.?]*\.(\w+)`).exec(source)?.[1] ?? holder,
    ]);
  } catch {
    return [];
  }
}

/** Only the use of an absent member counts: a plugin that probed for one may still have a fault of its own. */
function gapBehind(error: Error): string | undefined {
  const { name, message } = error;
  const [, specifier, exported] = MISSING_EXPORT.exec(message) ?? [];
  if (exported) return `${specifier}.${exported}`;
  if (LONG_SOCKET_PATH.exec(message)?.[1]?.startsWith(homedir())) return "A home folder short enough to hold a socket";
  if (name !== "TypeError" || missed.size === 0) return undefined;
  const [, member] = READ_OF_UNDEFINED.exec(message) ?? [];
  const [, used = ""] = /(\w+)\W* (?:is not a (?:function|constructor)|as it is undefined)/.exec(message) ?? [];
  return (member ? holdersOf(member, error) : [used]).map((each) => missed.get(each)).find(Boolean);
}

/** Says so in an error that came of something that OpenClaw has and Turnscope lacks. */
export function rethrowNamingGap(error: unknown): never {
  const gap = error instanceof Error && !isGap(error.message) && gapBehind(error);
  if (gap) error.message = describeGap(gap, error.message);
  throw error;
}
