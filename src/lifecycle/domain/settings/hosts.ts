import type { HostId } from "./choices.ts";
import { harnessIdFor } from "./selection.ts";
import type { Setup } from "./setup.ts";

/** Which messages a hook is shown. */
type HookMessages = "transcript" | "assembly" | "none";

/** Every way in which the hosts differ. `npm run test:openclaw` holds the `openclaw` column to the real program. */
export interface HostPolicy {
  /** A new engine for each turn and compaction, disposed of after it. */
  enginePerJob: boolean;
  /** `legacy` runs a turn unless the engine has the durable markers and has taken every earlier commit. */
  requiresCommits: boolean;
  /** Once `compact` has thrown, `/compact` goes to `legacy` until the next start. Turns still go to the engine. */
  setsAsideAfterCompact: boolean;
  /** `/new` marks the transcript and keeps its id, and the SDK still reads what came before. */
  resetsInPlace: boolean;
  /** The transcript holds slash commands and their replies. */
  keepsCommands: boolean;
  /** With `sqlite`, `sessionFile` is the session's key. */
  storage: "file" | "sqlite";
  /** Each call gets only its own part of `runtimeContext` and `runtimeSettings`. */
  narrowsParams: boolean;
  /** For the audit, a plugin is bootstrapped before `/compact` and asked for an assembly after it. */
  asksForAudit: boolean;
  /** When Codex compacts its thread after an engine that owns compaction was asked to. */
  codexFollows: "always" | "on-success";
  /** `session_start` fires whenever a plugin loads, and not only for a session that is new. */
  announcesResume: boolean;
  /** Whether the compaction hooks surround all of it, or only the work of the engine or the built-in runtime. */
  compactionHooks: "around-all" | "around-compactor";
  /** Whether `llm.complete` refuses a `model` unless `plugins.entries.ID.llm.allowModelOverride` is set. */
  modelOverrideNeedsPermission: boolean;
  /** Whether `llm.complete` throws when the model fails, or returns no text and `stopReason: "error"`. */
  failedCompletionThrows: boolean;
  /** `tool_result_persist` follows each call, and not the turn. */
  persistsAtOnce: boolean;
  agentEnd: "before-llm-output" | "before-commit" | "last";
  /** `agent_end` gets these and then the turn's own. */
  hookMessages: Record<"before_prompt_build" | "llm_input" | "agent_end", HookMessages>;
  /** By hook, the fields that its event lacks. */
  withheldFromHooks: Record<string, string[]>;
  bootstrapsFirstTurn: boolean;
  /** The history leaves out replies to commands, and the empty replies of turns that failed. */
  cleansHistory: boolean;
  /**
   * The first `assemble` gets the budget less a reserve and `instructionTokens`. An engine that owns compaction is
   * then asked again before each model call, on its own output.
   */
  hasModelLoop: boolean;
  /** The host's own estimate of its instructions. */
  instructionTokens: number;
  /** As a context fills, it leaves a Codex thread, or compacts before a turn and caps a tool's result. */
  feelsPressure: boolean;
  /** The shell tool is `bash`, and a result's text is in a block of the type `toolResult`. */
  wrapsToolResults: boolean;
  /** How much more of each request the host's own instructions and tools take than Turnscope's do. */
  extraRequestTokens: number;
}

const SPEC: HostPolicy = {
  enginePerJob: false,
  requiresCommits: false,
  setsAsideAfterCompact: false,
  resetsInPlace: false,
  keepsCommands: false,
  storage: "file",
  narrowsParams: false,
  asksForAudit: true,
  codexFollows: "always",
  announcesResume: true,
  compactionHooks: "around-all",
  modelOverrideNeedsPermission: false,
  failedCompletionThrows: true,
  persistsAtOnce: false,
  agentEnd: "last",
  hookMessages: { before_prompt_build: "transcript", llm_input: "transcript", agent_end: "transcript" },
  withheldFromHooks: {},
  bootstrapsFirstTurn: false,
  cleansHistory: false,
  hasModelLoop: false,
  instructionTokens: 0,
  feelsPressure: false,
  wrapsToolResults: false,
  extraRequestTokens: 0,
};

const OPENCLAW = {
  enginePerJob: true,
  requiresCommits: true,
  setsAsideAfterCompact: true,
  resetsInPlace: true,
  keepsCommands: true,
  storage: "sqlite",
  narrowsParams: true,
  asksForAudit: false,
  codexFollows: "on-success",
  announcesResume: false,
  compactionHooks: "around-compactor",
  modelOverrideNeedsPermission: true,
  failedCompletionThrows: false,
  persistsAtOnce: true,
  feelsPressure: true,
} as const;

const WITHHELD = { llm_input: ["sessionKey"], llm_output: ["sessionKey"] };

/** By host, then by runtime. */
const POLICIES: Record<HostId, Record<"codex" | "openclaw", HostPolicy>> = {
  spec: { codex: SPEC, openclaw: SPEC },
  openclaw: {
    codex: {
      ...OPENCLAW,
      agentEnd: "before-commit",
      hookMessages: { before_prompt_build: "transcript", llm_input: "none", agent_end: "none" },
      withheldFromHooks: WITHHELD,
      bootstrapsFirstTurn: false,
      cleansHistory: false,
      hasModelLoop: false,
      instructionTokens: 4200,
      wrapsToolResults: true,
      extraRequestTokens: 8000,
    },
    openclaw: {
      ...OPENCLAW,
      agentEnd: "before-llm-output",
      hookMessages: { before_prompt_build: "assembly", llm_input: "assembly", agent_end: "assembly" },
      withheldFromHooks: { ...WITHHELD, before_prompt_build: ["currentUserMessage"] },
      bootstrapsFirstTurn: true,
      cleansHistory: true,
      hasModelLoop: true,
      instructionTokens: 9500,
      wrapsToolResults: false,
      extraRequestTokens: 10_000,
    },
  },
};

/** Another program's file names no host, and is held to no more than the specification. */
export const policyOf = (setup: Pick<Setup, "runtime" | "provider"> & { host?: HostId }): HostPolicy =>
  POLICIES[setup.host ?? "spec"][harnessIdFor(setup)];
