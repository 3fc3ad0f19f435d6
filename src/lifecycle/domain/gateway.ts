import type { PriceList } from "./pricing.ts";
import type { PromptReport } from "./topics.ts";

export interface ModelWindow {
  provider: string;
  model: string;
  /** What the model can take, and what OpenClaw is to use of that. Codex is told only the second. */
  contextWindow?: number;
  contextTokens?: number;
}

/** What a gateway's config says of one agent. It holds no credential. */
export interface GatewaySetup {
  prices: PriceList;
  windows: ModelWindow[];
  /** Absent for `legacy`. */
  engine?: string;
  /** Of old tool results. Absent where the config leaves that to the provider's default. */
  prunes?: boolean;
  /** A channel sends the model only the last turns. */
  limitsHistory: boolean;
}

export interface Utterance {
  role: "user" | "assistant";
  text: string;
}

/** What is known of a session from outside its own file. */
export interface Surroundings {
  gateway?: GatewaySetup;
  /** OpenClaw's own account of the instructions in the session's last run. */
  promptReport?: () => PromptReport | undefined;
  /** The end of the session that a reset archived when this one began. */
  saidBefore?: (startedAt: number) => Utterance[];
}

export const configuredWindow = (
  gateway: GatewaySetup | undefined,
  called: { provider?: string; model: string },
): ModelWindow | undefined =>
  gateway?.windows.find(({ provider, model }) => model === called.model && provider === (called.provider ?? provider));
