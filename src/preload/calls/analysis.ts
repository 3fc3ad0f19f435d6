import { z } from "zod";
import type { QueryName } from "../../lifecycle/analysis/queries.ts";
import { LIST_NAMES } from "../../lifecycle/domain/views/list-names.ts";
import type { SearchResults } from "../../lifecycle/workflows/search.ts";
import { none, sessionId } from "./shapes.ts";

const MAX_PAGE = 500;
const MAX_SOUGHT_CHARS = 2000;

const sought = z.string().max(MAX_SOUGHT_CHARS, `search for at most ${MAX_SOUGHT_CHARS} characters`);
const root = z.object({ rootId: z.int() });
const span = z.object({ spanId: z.int() });
const pins = z.object({ pins: z.array(z.string().min(1)) });
const list = z.object({ list: z.enum(LIST_NAMES), id: z.int() });

/** The queries that the window may put to a recording. */
export const windowQueries = {
  timeline: z.object({
    limit: z.int().positive(),
    including: z.int().optional(),
    uncounted: z.boolean().optional(),
    bySource: z.boolean().optional(),
  }),
  overview: z.object({
    offset: z.int().min(0),
    limit: z.int().positive().max(MAX_PAGE),
  }),
  contextMap: z.object({
    from: z.int().positive().optional(),
    to: z.int().positive().optional(),
    traced: sought.optional(),
  }),
  steps: root,
  context: root,
  requests: root,
  span,
  facts: span,
  assembly: span,
  chatImages: span,
  wholeChat: root,
  pins,
  trace: z.object({ text: sought.trim().min(1) }),
  examination: pins.extend({ muted: z.array(z.string()), from: z.int(), forMs: z.number() }),
  fault: none,
  anatomy: span,
  evidence: root,
  requestChange: span,
  follow: root.extend({ list: z.enum(["context", "transcript"]), index: z.int() }),
  compactions: none,
  compactionEffect: pins.extend(span.shape),
  rows: list.extend({
    filter: sought.optional(),
    offset: z.int().optional(),
    around: z.int().optional(),
    unfolded: z.boolean().optional(),
    limit: z.int().positive().max(MAX_PAGE),
  }),
  row: list.extend({ index: z.int() }),
} satisfies Partial<Record<QueryName, z.ZodType>>;
export type WindowQuery = keyof typeof windowQueries;

export const analysisRequests = {
  query: z.object({
    sessionId,
    name: z.enum(Object.keys(windowQueries) as WindowQuery[]),
    args: z.unknown().optional(),
  }),
  setPins: pins.extend({ sessionId }),
  search: z.object({ text: sought }),
};

export interface AnalysisResponses {
  query: unknown;
  search: SearchResults;
}
