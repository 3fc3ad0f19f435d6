import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { MAX_LINES } from "../src/lifecycle/formats/index/line-limit.ts";
import { ROOT } from "../src/lifecycle/support/installation.ts";
import { median, type Figure } from "./frame.ts";
import { writePhotoRollout } from "./photos.ts";

// `inspect` of files that are nearly all images, or past the limit on lines. Each side is a process, timed by its CPU.

const RUNS = 3;
const COUNT_LINES = `
  const fs = require("node:fs"), buffer = Buffer.alloc(2 ** 20), file = fs.openSync(process.argv[1]);
  for (let lines = 0, size; (size = fs.readSync(file, buffer)) > 0; )
    for (let block = buffer.subarray(0, size), at = -1; (at = block.indexOf(10, at + 1)) >= 0; ) lines += 1;`;

function cpuMsOf(home: string, args: string[], expected: RegExp): number {
  const usageFile = join(home, "usage.json");
  const probe = pathToFileURL(join(import.meta.dirname, "usage.js")).href;
  const env = { ...process.env, TURNSCOPE_HOME: home, USAGE_FILE: usageFile };
  const { stdout } = spawnSync(process.execPath, ["--import", probe, ...args], { env, encoding: "utf8" });
  if (!expected.test(stdout)) throw new Error(`It printed ${stdout.slice(0, 500)}`);
  const { userCPUTime, systemCPUTime } = JSON.parse(readFileSync(usageFile, "utf8")) as NodeJS.ResourceUsage;
  return (userCPUTime + systemCPUTime) / 1000;
}

function againstCounting(home: string, file: string, expected: RegExp): Omit<Figure, "what"> {
  const runs = Array.from({ length: RUNS }, () => ({
    baseline: cpuMsOf(home, ["-e", COUNT_LINES, file], /^$/),
    product: cpuMsOf(home, [join(ROOT, "bin", "turnscope.js"), "inspect", file, "--json"], expected),
  }));
  const [product, baseline] = [median(runs.map((run) => run.product)), median(runs.map((run) => run.baseline))];
  return { unit: "ms", product, baseline, against: "finding its line ends", atMost: 3 };
}

export default async function* huge(scratch: string): AsyncGenerator<Figure> {
  const photos = await writePhotoRollout(join(scratch, "photos.jsonl"), 1000);
  yield { what: "a 2 GB rollout of photos, CPU time", ...againstCounting(scratch, photos, /"warnings": ?\[\]/) };

  const lines = join(scratch, "lines.jsonl");
  const entry = JSON.stringify({ type: "message", message: { role: "user", content: "Hello." } });
  writeFileSync(lines, `{"type":"session"}\n${`${entry}\n`.repeat(MAX_LINES)}`);
  yield { what: "refusing one line too many, CPU time", ...againstCounting(scratch, lines, /more than the limit/) };
}
