// Most of a session's bytes are instructions, projections, the results of tools and echoes of them, which hold no
// count. Their writers put what tells them apart at the start of the line.

const ofRollout = (rest: string): RegExp => new RegExp(String.raw`^\{[^{}]{0,200}"type":${rest}`);
const ofItem = (rest: string): RegExp => ofRollout(`"response_item","payload":\\{"type":${rest}`);
/** Enough of a text to tell Codex's own from a user's. */
const TEXT_START = String.raw`"text":"(?:[^"\\]|\\u....|\\[^u]){200}`;

const ENDINGS: [start: RegExp, ending: string][] = [
  [/^\{"type":"message",[^{}]{0,200}"timestamp":"[^"]+","message":\{"role":"toolResult"/, "}}"],
  [ofItem(String.raw`"\w+_call_output"`), ',"output":""}}'],
  [ofItem('"reasoning"'), "}}"],
  [
    ofItem(
      String.raw`"message",[^{}]{0,200}"role":"(?:user|developer)","content":\[\{"type":"input_text",${TEXT_START}`,
    ),
    '"}]}}',
  ],
  [ofRollout(String.raw`"event_msg","payload":\{"type":"(?:item_completed|\w+_message|\w+_end)"`), "}}"],
  [
    ofRollout(String.raw`"session_meta","payload":\{.{0,2000}?"model_provider":"[^"\\]*"(?=,"base_instructions")`),
    "}}",
  ],
];
/** A shorter line is parsed sooner than it is matched. */
const MIN_CHARS = 1000;

/** For a reader that wants only the provider's counts, and the turns that they are of. */
export function withoutBulk(line: string): string {
  for (const [start, ending] of line.length < MIN_CHARS ? [] : ENDINGS) {
    const [kept] = start.exec(line) ?? [];
    if (kept) return kept + ending;
  }
  return line;
}
