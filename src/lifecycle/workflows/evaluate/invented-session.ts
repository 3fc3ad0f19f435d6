import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { fullTextOf, textBlock, toolExchange, type AgentMessage } from "../../domain/engine/messages.ts";
import { costOf, NO_TOKENS, type Pricing, type Tokens } from "../../domain/pricing.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { digestText } from "../../support/values.ts";

// A long day's work on an invented bookshop. Each bug takes four turns, which go back to earlier bugs for names that
// only the user said (a ticket, a wiki page) and names that only a tool showed (a path, a function, a fixture).

const BUGS = [
  ["basket", "quantity", "doubles when the page is reloaded"],
  ["shipping", "postage", "is charged twice on split orders"],
  ["catalog", "edition", "shows the hardback's price for the paperback"],
  ["voucher", "expiry", "is off by a day west of Greenwich"],
  ["stock", "reservation", "is never released after a failed payment"],
  ["search", "ranking", "puts sold-out titles first"],
  ["invoice", "rounding", "loses a cent on mixed tax rates"],
  ["returns", "refund", "ignores the gift-wrap fee"],
  ["account", "address", "drops the second line"],
  ["reviews", "rating", "counts deleted reviews"],
  ["preorder", "release", "ships a week early"],
  ["wishlist", "alert", "fires for every price change"],
  ["supplier", "feed", "stalls on an empty ISBN"],
  ["loyalty", "balance", "goes negative after a return"],
  ["newsletter", "segment", "includes people who opted out"],
] as const;
const VERBS = ["load", "check", "merge", "format", "store", "queue", "audit", "retry", "split", "price"];
const TURNS_PER_BUG = 4;
const START = Date.UTC(2026, 2, 2, 9);
const MODEL = "invented-model";
const PRICING: Pricing = {
  unit: "usd",
  prices: { input: 2, cacheRead: 0.2, cacheWrite: 0, output: 10 },
  model: MODEL,
  from: "usage",
};

const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_unused, index) => line(index)).join("\n");

function bugAt(
  index: number,
): Record<"area" | "thing" | "symptom" | "ticket" | "wiki" | "path" | "fn" | "fixture" | "test", string> {
  const [name, thing, symptom] = BUGS[index % BUGS.length] ?? BUGS[0];
  const area = name + (index < BUGS.length ? "" : Math.floor(index / BUGS.length) + 1);
  const tag = digestText(area).slice(0, 4);
  return {
    area,
    thing,
    symptom,
    ticket: `SHOP-${410 + index * 7}`,
    wiki: `https://wiki.example.com/runbooks/${area}-${tag}`,
    path: `src/${area}/${thing}-rules.ts`,
    fn: `resolve${capital(area)}${capital(thing)}`,
    fixture: `test/fixtures/${area}_${tag}.json`,
    test: `npm test -- --project ${area}`,
  };
}
type Bug = ReturnType<typeof bugAt>;

const sourceOf = ({ area, thing, fn }: Bug, size: number): string =>
  `${lines(size, (at) => {
    const name = `${VERBS[at % VERBS.length]}${capital(area)}Step${at + 1}`;
    return `export function ${name}(order: Order, limit = ${(at * 37) % 90}): Order {\n  const open = order.lines.filter((line) => line.${thing} > limit);\n  return { ...order, lines: open, revision: order.revision + ${(at % 3) + 1} };\n}\n`;
  })}\nexport const ${fn} = (order: Order): number => order.lines.length;`;

const testRunOf = ({ area, thing, fixture }: Bug, size: number): string =>
  `${lines(size, (at) => `ok ${at + 1} - ${area} can ${VERBS[at % VERBS.length]} the ${thing} of order ${1000 + at * 13} (${(at * 7) % 40} ms)`)}\nsnapshot written to ${fixture}`;

type Step = [tool: string, args: object, result: string];
type Turn = [prompt: string, steps: Step[], reply: string];

const run = (command: string, output: string): Step => ["bash", { command }, output];

function turnsOn(index: number, size: number): Turn[] {
  const bug = bugAt(index);
  const { area, thing, symptom, ticket, wiki, path, fn, test } = bug;
  const earlier = (distances: number[]): Bug => bugAt(Math.max(0, index - (distances[index % distances.length] ?? 1)));
  const [touched, reopened] = [earlier([1, 3, 2, 6, 1]), earlier([2, 5, 8])];
  const patch = { path, oldText: `${fn} = (order: Order): number => order.lines.length`, newText: `${fn} = settle` };
  return [
    [
      `Next is ${ticket}, where the ${area} ${thing} ${symptom}. Its runbook is ${wiki} if you need it later`,
      [run(`grep -rl ${thing} src/${area}`, path), ["read", { path }, sourceOf(bug, size)]],
      `The ${thing} is worked out from the number of lines, before the order has settled.`,
    ],
    [
      "Fix it, and run the tests.",
      [["edit", patch, "Replaced 1 block."], run(test, testRunOf(bug, size))],
      "It now waits for the order to settle, and the tests pass.",
    ],
    [
      `Could that upset the ${touched.area} fix?`,
      [
        run(`grep -n ${touched.fn} ${touched.path}`, `${size * 5}: export const ${touched.fn} = settle;`),
        ["read", { path: touched.fixture }, lines(size, (at) => `{ "order": ${1000 + at * 13}, "settled": true }`)],
        run(touched.test, testRunOf(touched, size)),
      ],
      "No. They settle the order in the same way, and its tests still pass.",
    ],
    [
      `Commit it, and note it in the ${reopened.area} ticket and its runbook.`,
      [
        run(`git commit -am "${ticket}: settle first"`, "1 file changed, 1 insertion(+), 1 deletion(-)"),
        run(`tracker comment ${reopened.ticket} --link ${reopened.wiki}`, "Comment added."),
      ],
      "Committed and noted.",
    ],
  ];
}

/** `size` is how many functions each file has, and how many tests each run. */
export function inventedMessages(turns: number, size: number): AgentMessage[] {
  const all = Array.from({ length: Math.ceil(turns / TURNS_PER_BUG) }, (_unused, index) => turnsOn(index, size)).flat();
  const messages = all
    .slice(0, turns)
    .flatMap(([prompt, steps, reply], turn): AgentMessage[] => [
      { role: "user", content: prompt },
      ...steps.flatMap(([name, args, result], at) =>
        toolExchange(
          { id: `call_${turn}_${at}`, name, arguments: args },
          { content: [textBlock(result)], isError: false },
        ),
      ),
      { role: "assistant", content: [textBlock(reply)], stopReason: "stop" },
    ]);

  let [cached, sent] = [0, 0];
  return messages.map((message, index) => {
    const tokens = estimateTokensIn(fullTextOf(message).length);
    const used = { ...NO_TOKENS, input: sent - cached, cacheRead: cached, output: tokens };
    const timestamp = START + index * 20_000;
    if (message.role === "assistant") cached = sent;
    sent += tokens;
    return message.role === "assistant"
      ? { ...message, timestamp, model: MODEL, usage: billed(used) }
      : { ...message, timestamp };
  });
}

function billed(used: Tokens): object {
  const cost = Object.entries(used).map(([kind, count]) => [kind, costOf({ ...NO_TOKENS, [kind]: count }, PRICING)]);
  return { ...used, cost: Object.fromEntries(cost) as Tokens };
}

/** Writes it in OpenClaw's format. */
export async function writeInventedSession(file: string, { turns = 60, size = 40 } = {}): Promise<string> {
  const header = { type: "session", version: 3, id: "bookshop", timestamp: new Date(START).toISOString() };
  const entries = inventedMessages(turns, size).map((message, index) => ({
    type: "message",
    id: `m${index}`,
    parentId: index === 0 ? null : `m${index - 1}`,
    timestamp: new Date(message.timestamp ?? START).toISOString(),
    message,
  }));
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, [header, ...entries].map((line) => `${JSON.stringify(line)}\n`).join(""));
  return file;
}
