import { statSync } from "node:fs";
import { isOffline } from "../../domain/settings/choices.ts";
import { configuredModel } from "../../domain/settings/providers.ts";
import { harnessIdFor, parseModelReference } from "../../domain/settings/selection.ts";
import { setupShape, type Setup } from "../../domain/settings/setup.ts";
import { parseCommand, type Command } from "../../domain/turn/commands.ts";
import { InputError } from "../../support/errors.ts";
import { parseInput } from "../../support/validation.ts";
import { resolveEngineName } from "../engines/names.ts";
import { checkModelSetup } from "../harness/model-access.ts";
import { requireUnlocked, requireUnprotected } from "../store/protection.ts";
import type { SessionStore } from "../store/store.ts";
import { runDiagnostics, uploadFeedback } from "./diagnostics.ts";
import type { Session } from "./session.ts";
import { playSubagent } from "./subagent.ts";

/** Refuses a set-up that cannot run, as far as that shows without starting anything. */
export function checkSetup(candidate: Setup): Setup {
  const setup = parseInput(setupShape, candidate, "The settings are invalid");
  checkModelSetup(setup);
  for (const folder of [setup.workspace, setup.pluginStateFrom]) {
    if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw new InputError(`${folder}: no such folder`);
  }
  return { ...setup, engine: resolveEngineName(setup.engine, process.cwd()) };
}

export async function changeSetup(
  { store, runner }: Session,
  change: Partial<Setup>,
  signal: AbortSignal,
): Promise<void> {
  const previous = store.setup;
  requireUnlocked(store.state, change);
  await runner.engineHost.maintained();
  await store.update({ setup: checkSetup({ ...previous, ...change }) });
  try {
    await runner.plugins.load(signal);
    runner.noteEngine();
  } catch (error) {
    await store.note({ setup: previous });
    throw error;
  }
}

export async function setQueueMode(store: SessionStore, mode: string): Promise<{ text: string }> {
  if (mode !== "")
    await store.update({
      setup: { ...store.setup, queueMode: parseInput(setupShape.shape.queueMode, mode, "/queue") },
    });
  return { text: `The queue mode is ${store.setup.queueMode}.` };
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
      requireUnprotected(store.state, "start over");
      await runner.plugins.prepare(signal);
      return startOver(session, name);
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

async function startOver({ store, runner }: Session, reason: "new" | "reset"): Promise<{ text: string }> {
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
  engineHost.forgetUsage();

  const { sessionId, sessionKey } = engineHost.target;
  const end = { sessionId: ended.sessionId, sessionKey, sessionFile, messageCount: messages.length, reason };
  await plugins.runHook("session_end", { ...end, nextSessionId: sessionId, nextSessionKey: sessionKey }, ended);
  await plugins.runHook("session_start", { sessionId, sessionKey, resumedFrom: ended.sessionId });
  return { text: "Started a new transcript. The next message opens a new thread; the old transcript is kept." };
}
