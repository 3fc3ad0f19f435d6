import { turnscope } from "./command.ts";
import { millisecondsOf, type Figure } from "./frame.ts";

export default async function* check(scratch: string): AsyncGenerator<Figure> {
  for (const engine of ["legacy", "sliding-window", "summarizing"]) {
    const demo = await millisecondsOf(() => turnscope(scratch, "run"));
    const figure = {
      what: `check ${engine}`,
      unit: "ms",
      product: await millisecondsOf(() => turnscope(scratch, "check", engine)),
    };
    yield { ...figure, baseline: demo, against: "the demo" };
    yield { ...figure, baseline: 30_000, against: "the limit", atMost: 1 };
  }
}
