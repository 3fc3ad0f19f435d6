import { z } from "zod";
import { PROJECTION_MODES } from "../projection/modes.ts";
import { MODEL_APIS } from "../requests/apis.ts";
import {
  APPROVAL_POLICIES,
  APPROVAL_REVIEWERS,
  COMPACTION_POLICIES,
  HOOK_APPROVAL_MODES,
  HOST_CHOICES,
  MODEL_SOURCES,
  QUEUE_MODES,
  RELAY_EVENTS,
  RUNTIMES,
  SANDBOXES,
  VISIBLE_REPLIES,
  type HostId,
} from "./choices.ts";
import { pricesShape } from "./prices-shape.ts";

const MAX_SECONDS = 86_400;
const seconds = z.number().positive().max(MAX_SECONDS);

/** One of `options`, in any letter case, with `_` or `-`. */
export function choice<const Options extends readonly string[]>(options: Options): z.ZodType<Options[number]> {
  const plain = (text: string): string => text.trim().toLowerCase().replaceAll("_", "-");
  const tidy = (value: unknown): unknown =>
    options.find((option) => typeof value === "string" && plain(option) === plain(value)) ?? value;
  return z.preprocess(tidy, z.enum(options));
}

function endpoint(protocol: RegExp, schemes: string): z.ZodType<string> {
  return z
    .url({ protocol, error: `expected a URL that starts with ${schemes}` })
    .refine((url) => !URL.parse(url)?.password, "put the key in an environment variable, not in the URL");
}

const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable");

export const pluginSettingsShape = z.object({
  enabled: z.boolean().optional(),
  config: z.record(z.string(), z.unknown()).optional(),
  /** The variables of our own environment that the plugin may see. */
  env: z.array(variableName).optional(),
  hooks: z.object({ allowConversationAccess: z.boolean().optional() }).optional(),
  /** Which models its `llm.complete` calls may use. */
  llm: z
    .object({
      allowModelOverride: z.boolean(),
      allowedModels: z.array(z.string()),
      allowedCompletionModels: z.array(z.string()),
    })
    .partial()
    .optional(),
});
export type PluginSettings = z.infer<typeof pluginSettingsShape>;

const tokens = z.int().positive().optional();

export const modelEntryShape = z.object({
  id: z.string(),
  api: z.string().optional(),
  reasoning: z.boolean().optional(),
  contextWindow: tokens,
  contextTokens: tokens,
  maxTokens: tokens,
  /** The window that ollama is asked for. */
  numCtx: tokens,
  cost: pricesShape.optional().catch(undefined),
});
export type ModelEntry = z.infer<typeof modelEntryShape>;

/** An entry of `models.providers`. It names the variables that hold its keys, as `${NAME}` in a URL or a header. */
const providerSettingsShape = z.object({
  api: z.string().optional(),
  baseUrl: z.string().optional(),
  apiKeyEnv: variableName.optional(),
  headers: z.record(z.string(), z.string()).optional(),
  maxTokens: tokens,
  models: z.array(modelEntryShape).optional(),
  /** Why the entry cannot be used. */
  refusal: z.string().optional(),
});
export type ProviderSettings = z.infer<typeof providerSettingsShape>;

/** Everything that decides how a session runs. Flags, config files and the window all produce one of these. */
export const setupShape = z.object({
  /** A built-in engine, a plugin's folder or entry file, or an id from `pluginPaths`. */
  engine: z.string().trim().min(1),
  /** Whose lifecycle the engine gets. `auto` is `openclaw` for an engine with the durable markers, else `spec`. */
  host: choice(HOST_CHOICES),
  runtime: choice(RUNTIMES),
  projection: choice(["auto", ...PROJECTION_MODES]),
  compaction: choice(COMPACTION_POLICIES),
  tokenBudget: z.int().min(100).max(100_000_000).optional(),
  /** As OpenClaw's `agents.defaults` has them. An evaluation models all four, and a session uses the first. */
  upkeep: z
    .object({
      keepRecentTokens: z.int().nonnegative(),
      flushesMemory: z.boolean(),
      prunesAfterMs: z.number().nonnegative(),
      isolatesHeartbeats: z.boolean(),
    })
    .partial()
    .optional(),
  citationsMode: z.string(),
  workspace: z.string().optional(),
  /** Leaves out project docs, profile files, skills and memory, as OpenClaw does for cron runs. */
  lightweight: z.boolean(),
  deniedTools: z.array(z.string()),
  visibleReplies: choice(VISIBLE_REPLIES),
  queueMode: choice(QUEUE_MODES),
  /** The quiet window over which steering batches messages. */
  queueDebounceMs: z
    .int()
    .min(0)
    .max(MAX_SECONDS * 1000),

  modelSource: choice(MODEL_SOURCES),
  /** The first part of a `provider/model` reference, where one was given. */
  provider: z.string().optional(),
  model: z.string().trim().min(1),
  baseUrl: endpoint(/^https?$/, "http:// or https://").optional(),
  /** What is spoken at `baseUrl`. */
  api: choice(MODEL_APIS),
  apiKeyEnv: variableName,
  /** By id. `/model` and `llm.complete` can name their models. */
  providers: z.record(z.string(), providerSettingsShape),
  modelAliases: z.record(z.string(), z.string()),

  codexCommand: z.string().optional(),
  codexUrl: endpoint(/^wss?$/, "ws:// or wss://").optional(),
  codexTokenEnv: variableName.optional(),
  /** Where a remote app-server writes its traces, if this machine can read them. */
  codexTraceRoot: z.string().optional(),
  /** Passed to Codex as each thread's `config`. */
  codexConfig: z.record(z.string(), z.json()),
  sandbox: choice(SANDBOXES),
  approvalPolicy: choice(APPROVAL_POLICIES),
  approvalsReviewer: choice(APPROVAL_REVIEWERS),
  serviceTier: z.string().optional(),
  /** By default, the events that some plugin listens to. */
  relayEvents: z.array(choice(RELAY_EVENTS)).optional(),
  /** `report` leaves a plugin's approval of a native tool until Codex asks for its own. */
  hookApprovalMode: choice(HOOK_APPROVAL_MODES),

  pluginPaths: z.array(z.string()),
  plugins: z.record(z.string(), pluginSettingsShape),
  pluginStateFrom: z.string().optional(),
  inspectPlugins: z.boolean(),

  /** The ids of findings that are not reported. */
  mutedRules: z.array(z.string()),

  stepTimeoutSeconds: seconds,
  /** How long a model may stay silent. */
  modelTimeoutSeconds: seconds,
  compactionTimeoutSeconds: seconds,
  interruptGraceSeconds: seconds,
  quietTimeoutSeconds: seconds,
  approvalTimeoutSeconds: seconds,
  allowAlwaysSeconds: seconds,
});
export type Setup = z.infer<typeof setupShape>;

export const DEFAULT_SETUP: Setup = {
  engine: "legacy",
  host: "auto",
  runtime: "auto",
  projection: "auto",
  compaction: "engine-first",
  citationsMode: "auto",
  lightweight: false,
  deniedTools: [],
  visibleReplies: "automatic",
  queueMode: "steer",
  queueDebounceMs: 500,
  modelSource: "offline",
  model: "gpt-5.5",
  api: "openai-responses",
  apiKeyEnv: "OPENAI_API_KEY",
  providers: {},
  modelAliases: {},
  codexConfig: {},
  sandbox: "read-only",
  approvalPolicy: "on-request",
  approvalsReviewer: "user",
  hookApprovalMode: "ask",
  pluginPaths: [],
  plugins: {},
  inspectPlugins: false,
  mutedRules: [],
  stepTimeoutSeconds: 30,
  modelTimeoutSeconds: 300,
  compactionTimeoutSeconds: 180,
  interruptGraceSeconds: 10,
  quietTimeoutSeconds: 120,
  approvalTimeoutSeconds: 120,
  allowAlwaysSeconds: 1800,
};

/** A set-up as stored. Keys that a later release adds get their defaults. One that names no host ran under `spec`. */
export const storedSetupShape = z.preprocess(
  (stored) => Object.assign({}, DEFAULT_SETUP, { host: "spec" }, stored),
  setupShape,
);

/** What shapes the context, beside the engine and the model. `/settings` changes these, and a repeat follows them. */
export const contextSettingsShape = setupShape.pick({
  host: true,
  projection: true,
  compaction: true,
  tokenBudget: true,
  citationsMode: true,
  lightweight: true,
  deniedTools: true,
  visibleReplies: true,
  pluginPaths: true,
  plugins: true,
});
export type ContextSettings = z.infer<typeof contextSettingsShape>;
export const CONTEXT_SETTINGS = contextSettingsShape.keyof().options;

export const contextSettingsOf = (setup: Setup): ContextSettings =>
  Object.fromEntries(CONTEXT_SETTINGS.map((key) => [key, setup[key]])) as ContextSettings;

/** The part of a set-up that each turn records. */
export type TurnSetup = Pick<
  Setup,
  "engine" | "runtime" | "projection" | "compaction" | "modelSource" | "provider" | "model"
> & {
  tokenBudget: number;
  /** Another program's file says neither. */
  api?: Setup["api"];
  host?: HostId;
};
