import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SessionManager } from "../src/lifecycle/runtime/session/manager.ts";
import { writeLongBilledSession } from "./billed-sessions.ts";
import { turnscope } from "./command.ts";
import { race, type Figure } from "./frame.ts";
import { MESSAGES_IN_200_MB, NEEDLE, parseEachLine, writeLongSession } from "./sessions.ts";

export default async function* files(scratch: string): AsyncGenerator<Figure> {
  const path = await writeLongSession(join(scratch, "200.jsonl"), MESSAGES_IN_200_MB);
  const inspect = (file: string) => (): Promise<unknown> => turnscope(scratch, "inspect", file, "--json");
  const baseline = (): Promise<void> => parseEachLine(path);
  const against = "parsing each line";
  yield { what: "200 MB, inspect --json", ...(await race({ product: inspect(path), baseline })), against, atMost: 1.5 };

  const billed = await writeLongBilledSession(join(scratch, "billed.jsonl"));
  const ofBilled = await race({ product: inspect(billed), baseline: () => parseEachLine(billed) });
  yield { what: "200 MB of short, billed messages, inspect --json", ...ofBilled, against, atMost: 1.5 };

  const manager = new SessionManager(scratch);
  try {
    const { id } = await manager.files.open({ path });
    while (manager.files.get(id)?.progress !== undefined) await sleep(100);
    const search = async (): Promise<void> => {
      if ((await manager.query(id, "search", { text: NEEDLE, limit: 200 })).length !== 1) throw new Error("No match");
    };
    yield { what: "200 MB, search once open", ...(await race({ product: search, baseline })), against, atMost: 0.5 };
  } finally {
    await manager.close();
  }

  const huge = await writeLongSession(join(scratch, "2000.jsonl"), 10 * MESSAGES_IN_200_MB);
  const times = await race({ product: inspect(huge), baseline: inspect(path) }, 3);
  yield { what: "2 GB, inspect --json", ...times, against: "a tenth of it", atMost: 12 };
}
