import { statSync } from "node:fs";
import { race, type Figure } from "./frame.ts";
import { open, record } from "./recordings.ts";

const TURNS = 1000;

export default async function* recording(scratch: string): AsyncGenerator<Figure> {
  const target = { against: "a tenth of it", atMost: 12 };
  const [tenth, whole] = [await record(scratch, TURNS / 10), await record(scratch, TURNS)];
  const [product, baseline] = [statSync(whole.file).size, statSync(tenth.file).size];
  yield { what: `${TURNS} turns, stored`, unit: "bytes", product, baseline, ...target };
  yield {
    what: `${TURNS} turns, opened again`,
    ...(await race({ product: () => open(scratch, whole.id), baseline: () => open(scratch, tenth.id) }, 3)),
    ...target,
  };
}
