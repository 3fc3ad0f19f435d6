import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { json, text } from "node:stream/consumers";
import { denial, TOKEN_VARIABLE, type HookPayload } from "./wire.ts";

// The command that Codex runs for a hook: it hands the payload to Turnscope and prints the answer.

/** In ASCII, since PowerShell would read anything else in the console's code page. */
const print = (answer: string): boolean =>
  process.stdout.write(answer.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`));

const [port, approvalMode] = process.argv.slice(2);
const payload = (await json(process.stdin)) as HookPayload;
try {
  // `fetch` would give up after five minutes, and an approval may take longer.
  const call = request({
    host: "127.0.0.1",
    port,
    method: "POST",
    headers: { authorization: process.env[TOKEN_VARIABLE] ?? "" },
  });
  call.end(JSON.stringify({ ...payload, openclaw_approval_mode: approvalMode }));
  const [response] = (await once(call, "response")) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`status ${response.statusCode}`);
  print(await text(response));
} catch (error) {
  // Codex runs the tool when a hook merely fails, so the refusal has to be spelled out.
  const reason = `Turnscope's hook relay did not answer: ${String(error)}`;
  if (payload.hook_event_name === "PreToolUse") print(JSON.stringify(denial(reason)));
  else throw error;
}
