import { join } from "node:path";
import { MEGABYTE } from "../src/lifecycle/support/bytes.ts";
import { writePassThrough } from "./engines.ts";
import type { Figure } from "./frame.ts";
import { PHOTO_BYTES, writePhotoSession } from "./photos.ts";
import { watchedRun } from "./watched-run.ts";

const STEPS = ["One.", "Two.", "Three."];

export default async function* photos(scratch: string): AsyncGenerator<Figure> {
  const engine = ["--engine", writePassThrough(scratch)];
  const empty = await watchedRun(scratch, STEPS, ...engine);
  for (const count of [100, 200]) {
    const file = await writePhotoSession(join(scratch, `${count}.jsonl`), count);
    const { cpuMs, megabytes } = await watchedRun(scratch, STEPS, ...engine, "--from", file);
    const what = `three turns through a plugin after ${count} photos`;
    yield { what: `${what}, CPU time`, unit: "ms", product: cpuMs, baseline: empty.cpuMs, against: "an empty session" };
    yield {
      what: `${what}, memory of all processes above an empty session's`,
      unit: "MB",
      product: megabytes - empty.megabytes,
      baseline: (count * PHOTO_BYTES) / MEGABYTE,
      against: "the file",
      atMost: 5,
    };
  }
}
