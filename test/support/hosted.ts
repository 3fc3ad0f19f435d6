import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { StoredRecording } from "../../src/lifecycle/recording/stored.ts";
import { OfflineModel } from "../../src/lifecycle/runtime/offline-model/offline-model.ts";
import { ModelService } from "../../src/lifecycle/runtime/offline-model/service.ts";
import type { Session } from "../../src/lifecycle/runtime/session/session.ts";
import { recordingFileIn } from "../../src/lifecycle/runtime/store/store.ts";
import { writeFiles } from "./folders.ts";

/**
 * The offline model's server in the test's own process, where what it holds can be read. Codex's built-in provider is
 * pointed at it too, so `sign-in` sessions take the very route that users' do.
 */
export async function startHostedService(home: string) {
  const service = new ModelService();
  const server = await service.server;
  const { baseUrl, key } = await service.listen("hosted");
  writeFiles(join(home, "codex"), {
    "config.toml": `openai_base_url = "${baseUrl}"\nchatgpt_base_url = "${baseUrl}"\n`,
    "auth.json": { auth_mode: "apikey", OPENAI_API_KEY: key },
  });
  const answer = vi.spyOn(service.model, "answer");
  const spies = [
    vi.spyOn(OfflineModel.prototype, "address").mockImplementation((manner) => service.listen(manner)),
    vi
      .spyOn(OfflineModel.prototype, "setScript")
      .mockImplementation(async (...args) => service.model.setScript(...args)),
  ];
  const dropSockets = () => service.sockets.clients.forEach((socket) => socket.terminate());
  const stop = () => (dropSockets(), server.close().closeAllConnections());
  onTestFinished(() => (spies.forEach((spy) => spy.mockRestore()), stop()));

  return {
    baseUrl,
    model: service.model,
    answer,
    /** Each request as the model was given it, whatever part of it was on the wire. */
    get held() {
      return answer.mock.calls.map(([request, metadata]): any => ({ ...request, metadata }));
    },
    dropSockets,
    stop,
    refuseSockets() {
      server.removeAllListeners("upgrade");
      server.on("upgrade", (_request, socket) =>
        socket.end("HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n"),
      );
      dropSockets();
    },
  };
}

/** Every request of a session as it was recorded, in the order in which they were sent. */
export async function recordedRequests(session: Session) {
  await session.query("costs", undefined);
  const recording = new StoredRecording(recordingFileIn(session.store.dir));
  const requests = conversationOf(recording)
    .steps("request")
    .toSorted((a, b) => a.startedAt - b.startedAt)
    .map(({ input, output, turn, error }): any => ({ ...input, ...output, turn, error }));
  recording.close();
  return requests;
}

/** Codex adds its own bookkeeping to an output item, and the server has that item as it wrote it. */
const BOOKKEEPING = ["internal_chat_message_metadata_passthrough", "status"];
const comparable = (items, ...ignored: string[]) =>
  JSON.parse(
    JSON.stringify(items, (key, value) =>
      [...BOOKKEEPING, ...ignored].includes(key) || value === null ? undefined : value,
    ),
  );

/** Fails unless the session shows exactly the requests that the server held. */
export async function expectShownAsHeld(session: Session, held: any[]) {
  // An attempt on a socket that had closed never reached the server.
  const shown = (await recordedRequests(session)).filter(({ error }) => !error);
  expect(shown.map(({ purpose }) => purpose === "compaction")).toEqual(
    held.map(({ metadata }) => metadata.request_kind === "compaction"),
  );
  for (const [index, { body, purpose, incomplete }] of shown.entries()) {
    const { input, tools, instructions } = held[index];
    if (purpose !== "compaction") {
      expect(comparable([body.instructions, body.tools, body.input])).toEqual(comparable([instructions, tools, input]));
      continue;
    }
    // The trace has the base instructions as a field, where the wire can have them as the first item, and an
    // image's detail before Codex has fitted it to the model.
    const leading = input.slice(0, -body.input.length).filter(({ type }) => type !== "additional_tools");
    const history = input.slice(-body.input.length);
    expect(comparable(body.input, "detail")).toEqual(comparable(history, "detail"));
    expect(leading.map(({ content }) => content[0].text).join("") || instructions || body.instructions).toBe(
      body.instructions,
    );
    expect(incomplete).toContain("without its tools");
  }
  return shown;
}
