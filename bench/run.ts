import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import type { Benchmark, Figure } from "./frame.ts";

// `npm run bench [name…]` runs the named benchmarks, or all of them. It exits with 1 when one misses a target.

const SUFFIX = ".bench.ts";
/** Not the system's temporary folder, where Codex refuses to put its helper programs. */
const SCRATCH_PARENT = join(import.meta.dirname, "..", ".test-homes");

const number = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
  maximumFractionDigits: 0,
});
const misses = ({ product, baseline, atMost }: Figure): boolean =>
  atMost !== undefined && !(product / baseline <= atMost);

function describe(figure: Figure): string {
  const { what, unit, product, baseline, against, atMost } = figure;
  const ratio = `${(product / baseline).toFixed(2)}× ${against} (${number.format(baseline)} ${unit})`;
  const target =
    atMost === undefined ? "" : `; at most ${number.format(atMost)}×: ${misses(figure) ? "MISSED" : "met"}`;
  return `  ${what}: ${number.format(product)} ${unit}, ${ratio}${target}`;
}

async function run(name: string): Promise<void> {
  const { default: benchmark } = (await import(`./${name}${SUFFIX}`)) as { default: Benchmark };
  mkdirSync(SCRATCH_PARENT, { recursive: true });
  const scratch = mkdtempSync(join(SCRATCH_PARENT, "bench-"));
  console.log(`\n${name}`);
  try {
    for await (const figure of benchmark(scratch)) {
      console.log(describe(figure));
      if (misses(figure)) process.exitCode = 1;
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));

if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from ${known.join(", ")}.`);
  process.exitCode = 2;
} else if (asked.length === 1) {
  await run(asked[0] as string);
} else {
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
  // Each has a process of its own, since the heap that one leaves can slow the next one's baseline by half.
  for (const name of asked.length > 0 ? asked : known) {
    const { status } = spawnSync(process.execPath, [...process.execArgv, import.meta.filename, name], {
      stdio: "inherit",
    });
    if (status !== 0) process.exitCode = 1;
  }
}
