import { DatabaseSync } from "node:sqlite";
import { race, type Figure } from "./frame.ts";
import { open, record } from "./recordings.ts";
import { repeatLastTurn } from "./repeated-turns.ts";

const TURNS = 4000;
const REAL_TURNS = 5;

/** Opens a session of so many turns, with nothing kept from the time before. */
async function firstExamination(home: string, turns: number): Promise<() => Promise<void>> {
  const { id, file } = await record(home, REAL_TURNS);
  repeatLastTurn(file, turns);
  return () => {
    {
      using db = new DatabaseSync(file);
      db.exec("DELETE FROM kept");
    }
    return open(home, id);
  };
}

export default async function* examination(scratch: string): AsyncGenerator<Figure> {
  const [baseline, product] = [await firstExamination(scratch, TURNS / 10), await firstExamination(scratch, TURNS)];
  yield {
    what: `${TURNS} turns, examined for the first time`,
    ...(await race({ product, baseline }, 3)),
    against: "a tenth of it",
    atMost: 12,
  };
}
