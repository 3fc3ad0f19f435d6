import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import type { AssembleResult } from "../lifecycle/domain/engine/contract.ts";
import type { AgentMessage } from "../lifecycle/domain/engine/messages.ts";
import type { PluginApi } from "../lifecycle/domain/engine/plugin-api.ts";
import { messageShape } from "../lifecycle/domain/engine/shapes.ts";
import { scriptActionShape } from "../lifecycle/domain/settings/script.ts";
import { DEFAULT_SETUP } from "../lifecycle/domain/settings/setup.ts";
import type { Blame, Severity } from "../lifecycle/domain/views/blame.ts";
import { Session } from "../lifecycle/runtime/session/session.ts";
import { checkSetup } from "../lifecycle/runtime/session/setup-change.ts";
import { SessionStore } from "../lifecycle/runtime/store/store.ts";
import { InputError } from "../lifecycle/support/errors.ts";
import { parseInput } from "../lifecycle/support/validation.ts";
import { restartPlugins } from "../lifecycle/workflows/scenario/disturbances.ts";
import { findingsIn, outcomeOf } from "../lifecycle/workflows/scenario/expectations.ts";
import { startFrom } from "../lifecycle/workflows/scenario/history.ts";
import { lendServices } from "./services.ts";

export interface SessionOptions {
  /** What `openclaw.plugin.json` holds. Its `configSchema` checks `config`, and fills in the defaults. */
  manifest?: { id: string; configSchema?: object };
  config?: Record<string, unknown>;
  /** What was said before. */
  history?: AgentMessage[];
  /** The model's. OpenClaw keeps about 30,000 tokens of it back from a turn's first `assemble`. */
  contextWindow?: number;
}

/** What came of a message or a command. */
export interface Step {
  status: "completed" | "failed" | "interrupted";
  reply: string;
  error?: string;
  /** What `assemble` returned for the turn. Absent for a command, and when it threw, which is a finding. */
  assembly?: AssembleResult;
}

export interface Finding {
  rule: string;
  severity: Severity;
  blame: Blame;
  message: string;
  fix: string;
  turn?: number;
}

/** What the model does with one request, in place of its own answer. */
type ModelAction = { text: string } | { tool: string; arguments?: Record<string, unknown> } | { error: string };

export interface TestSession extends AsyncDisposable {
  /** Takes a message or a command, such as `/compact` or `/new`, and waits for the plugin's background work. */
  say(text: string, options?: { model?: ModelAction[] }): Promise<Step>;
  /** Stops the plugin. The next step registers it again, on the same state folder. */
  restart(): Promise<void>;
  /** Of the session so far, the worst first. */
  findings(): Promise<Finding[]>;
  /** Stops the plugin and deletes its state. `await using` calls it. */
  close(): Promise<void>;
}

type Register = (api: PluginApi<never>) => unknown;

/** A test has its own time limit, and a breakpoint must not run into Turnscope's. */
const UNTIMED = {
  stepTimeoutSeconds: 86_400,
  compactionTimeoutSeconds: 86_400,
  quietTimeoutSeconds: 86_400,
  mutedRules: ["slow-step"],
};

/** Runs a plugin in this process as OpenClaw's built-in runtime would, with Turnscope's offline model and rules. */
export async function startSession(
  plugin: Register | { register: Register },
  { manifest = { id: "plugin", configSchema: {} }, config, history = [], contextWindow }: SessionOptions = {},
): Promise<TestSession> {
  await using resources = new AsyncDisposableStack();
  const home = resources.adopt(await mkdtemp(join(tmpdir(), "turnscope-kit-")), (dir) => rm(dir, { recursive: true }));
  // The loader finds a plugin by these two files. The second is never imported.
  await writeFile(join(home, "openclaw.plugin.json"), JSON.stringify(manifest));
  await writeFile(join(home, "index.js"), "");

  const setup = checkSetup({
    ...DEFAULT_SETUP,
    ...UNTIMED,
    engine: home,
    runtime: "openclaw",
    tokenBudget: contextWindow,
    plugins: { [manifest.id]: { config, hooks: { allowConversationAccess: true } } },
  });
  const services = resources.use(lendServices(home, plugin));
  const store = await SessionStore.create(join(home, "sessions"), { setup });
  const session = resources.adopt(await Session.start(store, services), (started) => started.close());
  await session.configure({});
  if (!session.runner.plugins.engineOwner) throw new InputError("The plugin registers no context engine");
  await startFrom(session, parseInput(z.array(messageShape), history, "history"));

  const kept = resources.move();
  const close = (): Promise<void> => kept.disposeAsync();
  return {
    say: (text, options) => say(session, text, options?.model),
    restart: () => restartPlugins(session),
    findings: async () =>
      (await findingsIn(session)).map(({ rule, severity, blame, message, fix, turn }) => {
        return { rule, severity, blame, message, fix, turn };
      }),
    close,
    [Symbol.asyncDispose]: close,
  };
}

async function say(session: Session, text: string, model: ModelAction[] = []): Promise<Step> {
  const submitted = await session.submit(text, { script: parseInput(z.array(scriptActionShape), model, "model") });
  if (!(await session.runner.quiet())) throw new Error("The plugin was still busy at the time limit");
  const { status, reply, error } = outcomeOf(submitted);
  const { steps } = await session.query("steps", { rootId: submitted.spanId });
  const step = submitted.kind === "turn" ? steps.findLast(({ kind }) => kind === "assemble") : undefined;
  const assembly = step && (await session.query("assembly", { spanId: step.id }));
  return { status: status as Step["status"], reply, error, assembly };
}
