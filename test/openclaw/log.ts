import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffArrays } from "diff";
import { blocksOf } from "../../src/lifecycle/domain/engine/messages.ts";
import type { Call } from "./conversations.ts";

// What the probe saw, in a form that is the same on every run and under every host that behaves alike.

const FILE = join(import.meta.dirname, "recorded.jsonl");

/** Their values mean something. Of any other field, only the type is kept. */
const TELLING =
  /(?:Budget|Count|Window|force|Target|reason|success|isHeartbeat|toolName|odelId|model|HarnessId|harnessId|Position|kind)$|^runtimeSettings\.(?!.*(?:provider|label))/;
const OPENED = /^(?:runtimeSettings(?:\.\w+)?|runtimeContext|sessionTarget|admission|terminal|.*transcriptStorage)$/;
/** A budget is what is left after the instructions, which name folders and so vary a little. */
const BUDGET_GRAIN = 250;
const OUR_WORDS = /^(?:NOTES?|SUMMARY|[QA]\d|\/\w+)/;

export interface PlayedStep {
  say: string;
  calls: Call[];
  requests: any[];
}

/** A call's parameters by their dotted names. */
type Fields = Record<string, string>;
interface Line {
  conversation: string;
  say: string;
  call: string;
  fields: Fields;
}

/** Only the words that came from the probe, the model and the conversations are kept, never the host's own. */
function describeMessage(message): string {
  const blocks = blocksOf(message).map((block: any) => {
    if (block.type === "toolCall") return `${block.name}(${Object.keys(block.arguments).join()})`;
    const words = OUR_WORDS.exec(String(block.text ?? block.content).replace(/^\[.*?] /, ""))?.[0] ?? "…";
    return block.type === "text" ? words : `${block.type} ${words}`;
  });
  return `${message.role} ${blocks.join(" ")}`.trim();
}

function fieldsOf(params: object, sessions: string[], prefix = ""): [string, string][] {
  return Object.entries(params).flatMap(([key, value]): [string, string][] => {
    const name = prefix + key;
    if (/(?:essionId|resumedFrom)$/.test(key)) {
      if (!sessions.includes(value)) sessions.push(value);
      return [[name, `session ${sessions.indexOf(value) + 1}`]];
    }
    if (/^(?:historyM|m)essages$/.test(key)) return [[name, value.map(describeMessage).join(" | ")]];
    if (value && OPENED.test(name)) return fieldsOf(value, sessions, `${name}.`);
    if (typeof value === "string" && value.startsWith("agent:")) return [[name, "<session key>"]];
    if (/tokenBudget$/i.test(key) && value) return [[name, String(Math.round(value / BUDGET_GRAIN) * BUDGET_GRAIN)]];
    const isKept = /^<\w+>$/.test(String(value)) || (TELLING.test(name) && !(value instanceof Object));
    return [[name, isKept ? String(value) : `<${typeof value}>`]];
  });
}

/** How often the engine's note, and the output of the tool, reached the model. */
function requestFields({ input }): Fields {
  const count = (word: RegExp) => String(JSON.stringify(input).match(word)?.length ?? 0);
  return { notes: count(/NOTE\b/g), toolOutputs: count(/NOTES/g) };
}

export function linesOf(conversation: string, steps: PlayedStep[]): Line[] {
  const sessions: string[] = [];
  return steps.flatMap(({ say, calls, requests }) =>
    [
      ...calls.map(({ name, params }) => ({ call: name, fields: Object.fromEntries(fieldsOf(params, sessions)) })),
      ...requests.map((request) => ({ call: "request", fields: requestFields(request) })),
    ].map((line) => ({ conversation, say, ...line })),
  );
}

/** Of a conversation's first request, to the nearest thousand bytes. */
export const sizeOf = ([first]: PlayedStep[]) => Math.round(JSON.stringify(first.requests[0]).length / 1000) * 1000;

interface Log {
  /** Of OpenClaw and of its Codex plugin. */
  versions: Record<string, string>;
  /** The size of a conversation's first request, by runtime. */
  requestBytes: Record<string, number>;
  lines: Line[];
}

/**
 * A call's row is `[name, form, values]`. Calls of one name with the same fields have the same form, and a row has only
 * the values that differ from the last row of its form.
 */
export function writeLog({ lines, ...header }: Log) {
  const forms: Record<string, Fields[]> = {};
  const namesOf = (fields: Fields) => Object.keys(fields).toSorted().join();
  const rows = lines.flatMap(({ conversation, say, call, fields }, index) => {
    const known = (forms[call] ??= []);
    const found = known.findIndex((each) => namesOf(each) === namesOf(fields));
    const form = found < 0 ? known.length : found;
    const changed = changedFields(known[form] ?? {}, fields).map((name) => [name, fields[name]]);
    known[form] = fields;
    const isSameStep = lines[index - 1]?.conversation === conversation && lines[index - 1].say === say;
    return [...(isSameStep ? [] : [{ conversation, say }]), [call, form, Object.fromEntries(changed)]];
  });
  writeFileSync(FILE, [header, ...rows].map((row) => `${JSON.stringify(row)}\n`).join(""));
}

export function readLog(): Log {
  const [header, ...rows] = readFileSync(FILE, "utf8")
    .trim()
    .split("\n")
    .map((row) => JSON.parse(row));
  const last: Record<string, Fields> = {};
  const lines: Line[] = [];
  let step;
  for (const row of rows) {
    if (Array.isArray(row)) {
      const [call, form, changed] = row;
      const fields = (last[`${call} ${form}`] = { ...last[`${call} ${form}`], ...changed });
      lines.push({ ...step, call, fields });
    } else step = row;
  }
  return { ...header, lines };
}

const changedFields = (a: Fields, b: Fields) => Object.keys({ ...a, ...b }).filter((name) => a[name] !== b[name]);

export interface Difference extends Omit<Line, "fields"> {
  /** `(the call)` where only one side made it at that point. */
  field: string;
  expected?: string;
  actual?: string;
}

export function differencesBetween(expected: Line[], actual: Line[]): Difference[] {
  const keyOf = ({ conversation, say, call }: Line) => `${conversation} ${say} ${call}`;
  const [left, right] = [expected.values(), actual.values()];
  return diffArrays(expected.map(keyOf), actual.map(keyOf)).flatMap(({ value, added, removed }) =>
    value.flatMap((): Difference[] => {
      const [a, b] = [added ? undefined : left.next().value, removed ? undefined : right.next().value];
      const { fields: _fields, ...place } = (a ?? b)!;
      if (!a || !b) return [{ ...place, field: "(the call)", expected: a && "made", actual: b && "made" }];
      return changedFields(a.fields, b.fields).map((field) => ({
        ...place,
        field,
        expected: a.fields[field],
        actual: b.fields[field],
      }));
    }),
  );
}

export const describeDifference = ({ conversation, say, call, field, expected, actual }: Difference) =>
  `${conversation}, ${say}: ${call} ${field}: ${expected ?? "absent"} → ${actual ?? "absent"}`;
