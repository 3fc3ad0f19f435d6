import type { Usage } from "../engine/contract.ts";
import type { HistoryItem } from "./items.ts";

export interface Endpoint {
  /** Without its query. */
  baseUrl: string;
  key?: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  /** A model in this very process, which is asked without HTTP. Only the built-in runtime can reach one. */
  answer?(body: object): Promise<{ items: HistoryItem[]; usage: Usage; stopReason: "stop" }>;
}
