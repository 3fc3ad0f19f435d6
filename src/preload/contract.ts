import { z } from "zod";
import type { Diff } from "../lifecycle/analysis/diff.ts";
import { LIST_NAMES } from "../lifecycle/analysis/list-names.ts";
import type { QueryName } from "../lifecycle/analysis/queries.ts";
import type { Comparison } from "../lifecycle/compare/compare.ts";
import type { SessionListing } from "../lifecycle/host.ts";
import type { PluginSource } from "../lifecycle/plugins/source.ts";
import { PAUSABLE_STEPS, type Breakpoint } from "../lifecycle/session/choices.ts";
import type { SessionStatus } from "../lifecycle/session/session.ts";
import { setupShape } from "../lifecycle/session/setup.ts";

const MAX_PAGE = 500;

const none = z.undefined();
const sessionId = z.string();
const ofSession = z.object({ sessionId });
const change = setupShape.partial();
const root = z.object({ rootId: z.int() });
const span = z.object({ spanId: z.int() });
const pins = z.object({ pins: z.array(z.string().min(1)) });
const list = z.object({ list: z.enum(LIST_NAMES), id: z.int() });

/** The queries that the window may put to a recording. */
export const windowQueries = {
  timeline: z.object({ limit: z.int().positive() }),
  steps: root,
  context: root,
  requests: root,
  span,
  facts: span,
  assembly: span,
  pins,
  findings: pins,
  compactions: none,
  rows: list.extend({
    filter: z.string().optional(),
    offset: z.int().optional(),
    limit: z.int().positive().max(MAX_PAGE),
  }),
  row: list.extend({ index: z.int() }),
} satisfies Partial<Record<QueryName, z.ZodType>>;
export type WindowQuery = keyof typeof windowQueries;

/** Every call that the window can make. The main process checks each request against this. */
export const requests = {
  desk: none,
  query: z.object({
    sessionId,
    name: z.enum(Object.keys(windowQueries) as WindowQuery[]),
    args: z.unknown().optional(),
  }),

  newSession: z.object({ from: z.enum(["nothing", "file", "demo"]) }),
  selectSession: ofSession,
  deleteSession: ofSession,
  saveScenario: ofSession,
  submit: z.object({ sessionId, text: z.string() }),
  stop: ofSession,
  configure: z.object({ sessionId, change }),
  setPins: pins.extend({ sessionId }),

  choosePlugin: none,
  describePlugin: z.object({ path: z.string().min(1) }),
  answerTrust: z.object({ allow: z.boolean() }),
  setBreakpoints: z.object({ breakpoints: z.array(z.enum([...PAUSABLE_STEPS, "error"])) }),
  resume: z.object({
    sessionId,
    how: z.enum(["continue", "step"]),
    edit: z.object({ messages: z.unknown(), systemPromptAddition: z.string() }).partial().optional(),
  }),
  preview: z.object({ sessionId, draft: z.string() }),
  replay: z.object({ sessionId, turn: z.int(), change }),
  replayDiffs: ofSession,

  scenarios: none,
  compare: z.object({ scenario: z.string(), setups: z.array(change) }),
  cancelComparison: none,
  comparison: none,
  exportComparison: z.object({ format: z.enum(["html", "json"]) }),

  account: z.object({ action: z.enum(["read", "chatgpt", "key", "sign-out"]) }),
};

export interface DeskState {
  sessions: SessionListing[];
  /** The session on show. */
  current?: SessionStatus;
  /** Why there is none, or why the launch did not open what it was asked to. */
  problem?: string;
  breakpoints: Breakpoint[];
  /** A plugin that waits for the user's consent. */
  untrusted?: PluginSource;
  comparing?: { label: string; done: number; total: number };
}

/** The calls that answer with something. */
interface Responses {
  desk: DeskState;
  query: unknown;
  choosePlugin: string | undefined;
  describePlugin: { source: PluginSource } | { problem: string; candidates: string[] };
  preview: { sessionId: string; rootId: number };
  replayDiffs: { turn: number; diff?: Diff }[];
  scenarios: { id: string; title: string; description?: string }[];
  comparison: Comparison | undefined;
  account: string | undefined;
}

export type Method = keyof typeof requests;
export type Request<M extends Method> = z.output<(typeof requests)[M]>;
export type Response<M extends Method> = M extends keyof Responses ? Responses[M] : void;
export type Handlers = { [M in Method]: (request: Request<M>) => Response<M> | Promise<Response<M>> };
