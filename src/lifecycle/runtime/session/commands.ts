import { isOffline } from "../../domain/settings/choices.ts";
import { configuredModel } from "../../domain/settings/providers.ts";
import { harnessIdFor, parseModelReference } from "../../domain/settings/selection.ts";
import { setupShape, type Setup } from "../../domain/settings/setup.ts";
import { commandMessage, commandReply } from "../../domain/turn/command-messages.ts";
import { parseCommand, type Command } from "../../domain/turn/commands.ts";
import { InputError } from "../../support/errors.ts";
import { parseInput } from "../../support/validation.ts";
import { requireUnprotected } from "../store/protection.ts";
import type { SessionStore } from "../store/store.ts";
import { runDiagnostics, uploadFeedback } from "./diagnostics.ts";
import type { Session } from "./session.ts";
import { changeSetup } from "./setup-change.ts";
import { describeSettings } from "./setup-history.ts";
import { playSubagent } from "./subagent.ts";

export async function setQueueMode(store: SessionStore, mode: string): Promise<{ text: string }> {
  if (mode !== "")
    await store.update({
      setup: { ...store.setup, queueMode: parseInput(setupShape.shape.queueMode, mode, "/queue") },
    });
  return { text: `The queue mode is ${store.setup.queueMode}.` };
}

/** These steer Turnscope, so no host would have seen them. */
const OWN_COMMANDS = ["engine", "runtime", "model", "settings", "pin", "diagnostics", "codex", "subagent", "help"];

/** Returns what writes a command and its reply into the transcript, where the host keeps them. */
export function commandKeeper({ store }: Session, text: string, name: string): (reply: string) => Promise<void> {
  const [askedIn, message] = [store.mirror, commandMessage(text)];
  return async (reply) => {
    if (!store.policy.keepsCommands || OWN_COMMANDS.includes(name)) return;
    // What cannot be written now is written with the next turn.
    await askedIn.appendMessages([message]).catch(() => undefined);
    await store.mirror.appendMessages([commandReply(reply)]).catch(() => undefined);
  };
}

/** The slash commands that run neither a turn nor a compaction. Returns what to show the user. */
export async function runCommand(
  session: Session,
  { name, args }: Command,
  signal: AbortSignal,
): Promise<{ text: string }> {
  const { store, runner } = session;
  switch (name) {
    case "engine":
      if (args === "") return { text: `The engine is ${store.setup.engine}.` };
      await changeSetup(session, { engine: args.replace(/^(["'])(.*)\1$/, "$2") }, signal);
      return { text: `The engine is now ${runner.plugins.engine.info.id}.` };
    case "settings":
      return { text: await describeSettings(store.setup) };
    case "pin":
      if (args === "") throw new InputError("/pin needs the text to follow");
      await session.setPins([...store.state.pins, args]);
      return { text: "Pinned." };
    case "model":
      if (args !== "") await changeSetup(session, modelChange(store.setup, args), signal);
      return { text: `The model is ${runner.engineHost.modelRef}, on the ${harnessIdFor(store.setup)} runtime.` };
    case "runtime":
      if (args !== "")
        await changeSetup(session, { runtime: parseInput(setupShape.shape.runtime, args, "/runtime") }, signal);
      return { text: `The runtime is ${harnessIdFor(store.setup)}.` };
    case "subagent":
      return { text: await playSubagent(session, args, signal) };
    case "diagnostics":
      return runDiagnostics(session, args, signal);
    case "codex": {
      const inner = parseCommand(`/${args}`);
      if (inner?.name !== "diagnostics") throw new InputError("/codex has one subcommand: /codex diagnostics [note]");
      return uploadFeedback(session, inner.args, signal);
    }
    case "new":
    case "reset":
      return resetSession(session, name, signal);
    case "help":
      await runner.plugins.prepare(signal);
      return {
        text: session.status.commands.map((command) => `- \`/${command.name}\` ${command.description}`).join("\n"),
      };
    default:
      await runner.plugins.prepare(signal);
      return runner.plugins.runCommand(name, args);
  }
}

/** A session that is offline stays so. */
function modelChange(setup: Setup, reference: string): Partial<Setup> {
  const configured = isOffline(setup.modelSource) ? undefined : configuredModel(setup, reference);
  return configured ?? parseModelReference(reference, setup.modelSource === "endpoint");
}

type Running = Pick<Session, "store" | "runner">;

export async function resetSession(
  session: Running,
  reason: "new" | "reset",
  signal: AbortSignal,
): Promise<{ text: string }> {
  requireUnprotected(session.store.state, "start over");
  await session.runner.plugins.prepare(signal);
  return session.store.policy.resetsInPlace ? resetInPlace(session, reason) : startOver(session, reason);
}

async function resetInPlace({ store, runner }: Running, reason: "new" | "reset"): Promise<{ text: string }> {
  const { plugins, engineHost } = runner;
  const { transcript } = store.state;
  const messages = await store.mirror.messages();
  await store.update({
    transcript: { ...transcript, resets: (transcript.resets ?? 0) + 1 },
    binding: { unusable: `/${reason} dropped the binding` },
  });
  await store.mirror.append([{ type: "reset", timestamp: new Date().toISOString(), reason }]);
  await engineHost.forgetUsage();

  const { sessionId, sessionKey } = engineHost.target;
  await plugins.runHook("session_end", { sessionId, sessionKey, messageCount: 0, reason, nextSessionId: sessionId });
  await plugins.runHook("session_start", { sessionId, sessionKey, resumedFrom: sessionId });
  await plugins.runHook("before_reset", { sessionFile: engineHost.sessionFile, messages, reason });
  return { text: "Started over. As in OpenClaw, the session keeps its id, and the next message opens a new thread." };
}

async function startOver({ store, runner }: Running, reason: "new" | "reset"): Promise<{ text: string }> {
  const { plugins, engineHost } = runner;
  const { file: sessionFile } = store.mirror;
  const ended = engineHost.target;
  await store.flush();
  const messages = await store.mirror.messages();
  await plugins.runHook("before_reset", { sessionFile, messages, reason });

  const { baseId, number } = store.state.transcript;
  await store.update({
    transcript: { baseId, number: number + 1 },
    binding: { unusable: `/${reason} dropped the binding` },
  });
  await engineHost.forgetUsage();

  const { sessionId, sessionKey } = engineHost.target;
  const end = { sessionId: ended.sessionId, sessionKey, sessionFile, messageCount: messages.length, reason };
  await plugins.runHook("session_end", { ...end, nextSessionId: sessionId, nextSessionKey: sessionKey }, ended);
  await plugins.runHook("session_start", { sessionId, sessionKey, resumedFrom: ended.sessionId });
  return { text: "Started a new transcript. The next message opens a new thread; the old transcript is kept." };
}
