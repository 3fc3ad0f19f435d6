import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** What the witness does with a request: `hold` streams any `text` and then keeps the response open until released. */
interface Plan {
  text?: string;
  call?: { name: string; namespace?: string; args: object };
  /** Output items of any kind, in place of a message. */
  items?: object[];
  error?: string;
  /** Of the `error`. */
  status?: number;
  /** Breaks the connection in the middle of the stream. */
  cut?: boolean;
  hold?: Promise<unknown>;
  /** Comes before anything is answered, headers included. */
  wait?: Promise<unknown>;
  inputTokens?: number;
}

export const FOR_EVER = new Promise(() => undefined);

/** Near enough to a real count that nothing looks cut. */
const sizeOf = (body) =>
  Math.round(JSON.stringify(body, (key, value) => (key === "image_url" ? "" : value)).length / 4);

const textOf = (item) => item.content?.map((part) => part.text).join("\n") ?? item.arguments ?? item.output ?? "";

/** A Responses server that keeps what it was sent, so that tests assert on the model's side of the wire. */
export async function startWitness() {
  const requests: any[] = [];
  const plans: Plan[] = [];

  async function answer(incoming, response) {
    const body: any = await json(incoming);
    const kind = JSON.parse(incoming.headers["x-codex-turn-metadata"] ?? "{}").request_kind ?? "turn";
    const texts = (role?: string) => body.input.filter((item) => !role || item.role === role).map(textOf);
    const number = requests.push({
      body,
      kind,
      headers: incoming.headers,
      texts,
      all: texts().join("\n"),
      tokens: sizeOf(body),
    });
    const { text, call, items, error, status = 400, cut, hold, wait, inputTokens = sizeOf(body) } = plans.shift() ?? {};
    await wait;
    if (error)
      return response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify({ error: { message: error } }));

    const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
    const message = { type: "message", role: "assistant", id: `msg_${number}`, content: [] };
    response.writeHead(200, { "content-type": "text/event-stream" });
    send("response.created", { response: { id: `response_${number}` } });
    if (hold && text) {
      send("response.output_item.added", { item: message });
      send("response.output_text.delta", { delta: text });
    }
    await hold;
    if (cut) return response.write("event: response.outp", () => response.destroy());

    let item: object = { ...message, content: [{ type: "output_text", text: text ?? `reply ${number}` }] };
    if (call)
      item = { type: "function_call", call_id: `call_${number}`, ...call, arguments: JSON.stringify(call.args) };
    if (body.input.at(-1).type === "compaction_trigger")
      item = { type: "compaction", encrypted_content: "gAAAA-opaque" };
    for (const each of items ?? [item]) send("response.output_item.done", { item: each });
    const usage = {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: 40 },
      output_tokens: 5,
      total_tokens: inputTokens + 5,
    };
    send("response.completed", { response: { id: `response_${number}`, usage } });
    return response.end();
  }

  const server = createServer((incoming, response) => void answer(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as any).port}/v1`,
    requests,
    get last() {
      return requests.at(-1);
    },
    plan: (...next: Plan[]) => void plans.push(...next),
    forgetPlans: () => void plans.splice(0),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
