import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { WebSocket } from "ws";

const PROTOCOL = 4;
const SCOPES = ["operator.admin", "operator.read", "operator.write"];
const ANSWER_MS = 600_000;

const { publicKey, privateKey } = generateKeyPairSync("ed25519");

/** The gateway grants scopes only to a device that signs its challenge. */
function deviceFor(nonce: string, token: string) {
  const key = publicKey.export({ format: "jwk" }).x!;
  const id = createHash("sha256").update(key, "base64url").digest("hex");
  const signedAt = Date.now();
  const claim = ["v2", id, "cli", "cli", "operator", SCOPES.join(), signedAt, token, nonce].join("|");
  const signature = sign(null, Buffer.from(claim), privateKey).toString("base64url");
  return { id, publicKey: key, signature, signedAt, nonce };
}

/** Chats with a gateway as its command line does. */
export async function connect(port: number, token: string) {
  const frames = new EventEmitter();
  const closed = new AbortController();
  const socket = new WebSocket(`ws://127.0.0.1:${port}`)
    .on("error", (error) => closed.abort(error))
    .on("close", () => closed.abort(new Error("The gateway closed the connection")))
    .on("message", (data: Buffer) => {
      const frame = JSON.parse(data.toString());
      const endsRun = frame.event === "chat" && ["final", "error", "aborted"].includes(frame.payload.state);
      frames.emit(frame.id ?? (endsRun ? frame.payload.runId : frame.event), frame);
    });
  const next = async (name: string) =>
    (await once(frames, name, { signal: AbortSignal.any([closed.signal, AbortSignal.timeout(ANSWER_MS)]) }))[0];

  async function request(method: string, params: object) {
    const id = randomUUID();
    socket.send(JSON.stringify({ type: "req", id, method, params }));
    const { ok, error } = await next(id);
    if (!ok) throw new Error(`${method} was refused: ${JSON.stringify(error)}`);
  }

  const { nonce } = (await next("connect.challenge")).payload;
  await request("connect", {
    minProtocol: PROTOCOL,
    maxProtocol: PROTOCOL,
    client: { id: "cli", version: "1.0.0", platform: process.platform, mode: "cli" },
    role: "operator",
    scopes: SCOPES,
    auth: { token },
    device: deviceFor(nonce, token),
  });
  return {
    /** Resolves with the reply. */
    async say(sessionKey: string, message: string): Promise<string> {
      const idempotencyKey = randomUUID();
      const sent = { sessionKey, message, idempotencyKey };
      const [{ payload }] = await Promise.all([next(idempotencyKey), request("chat.send", sent)]);
      return payload.errorMessage ?? payload.message?.content.map(({ text }) => text).join("") ?? payload.state;
    },
    close: () => socket.terminate(),
  };
}
