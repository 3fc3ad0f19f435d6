import type { CallRecord } from "../../domain/calls.ts";
import type { Usage } from "../../domain/engine/contract.ts";
import { promptTokens } from "../../domain/engine/runtime-context.ts";
import { allOf, NO_TOKENS, weightsOf, type Amounts } from "../../domain/pricing.ts";
import type { TurnStatus } from "../../domain/turn/outcome.ts";
import { fieldsOf, isRecord } from "../../support/values.ts";
import { countOf } from "../index/file-index.ts";
import type { Fields } from "../index/line-file.ts";

// What a reply in a transcript says of the call that it answers.

export interface Reply extends Pick<CallRecord, "billed" | "isCovered"> {
  status: TurnStatus;
  provider?: string;
  model?: string;
  /** Of its own request, where the counts can be trusted for that. */
  usage?: Usage;
  /** The size of that request, which a reply that sums up a turn still knows. */
  counted?: number;
  /** The tokens that were paid for. Absent for a reply that cost nothing, such as an error. */
  paid?: CallRecord["usage"];
  /** The provider compacted the context while it wrote this. */
  isCompacted?: boolean;
}

const STATUSES = new Map<unknown, TurnStatus>([
  ["error", "failed"],
  ["aborted", "interrupted"],
]);
/** The providers and the APIs that are reached only with a subscription. */
const SIGN_INS = new Set<unknown>([
  "openai-codex",
  "openai-codex-responses",
  "openai-chatgpt-responses",
  "github-copilot",
  "google-gemini-cli",
  "google-antigravity",
  "claude-cli",
]);

const amountsIn = ({ input, output, cacheRead, cacheWrite }: Fields): Amounts => ({
  input: countOf(input),
  output: countOf(output),
  cacheRead: countOf(cacheRead),
  cacheWrite: countOf(cacheWrite),
});

function usageIn(counts: Fields): Usage | undefined {
  const { input, output, cacheRead, cacheWrite } = amountsIn(counts);
  // Some versions of Gemini's client left the cached tokens in the input too, as their total shows.
  const isDoubled = cacheRead > 0 && cacheRead <= input && counts.totalTokens === input + output;
  const fresh = isDoubled ? input - cacheRead : input;
  const usage: Usage = { input: fresh, output, cacheRead, cacheWrite, total: fresh + cacheRead + cacheWrite + output };
  if (countOf(counts.cacheWrite1h)) usage.cacheWrite1h = countOf(counts.cacheWrite1h);
  return usage.total > output ? usage : undefined;
}

/** The total counts. Zero is OpenClaw's word for a price that it does not know, unless the provider said so. */
function billIn(cost: Fields, usage: Amounts): Amounts | undefined {
  const listed = amountsIn(cost);
  const total = countOf(cost.total) || (cost.total === undefined ? allOf(listed) : 0);
  if (total === 0) return cost.totalOrigin === "provider-billed" ? NO_TOKENS : undefined;
  const shares = allOf(listed) > 0 ? listed : allOf(usage) > 0 ? weightsOf(usage) : { ...NO_TOKENS, input: 1 };
  const scale = total / allOf(shares);
  const { input, output, cacheRead, cacheWrite } = shares;
  return { input: input * scale, output: output * scale, cacheRead: cacheRead * scale, cacheWrite: cacheWrite * scale };
}

/** `isMirrored`: Codex wrote it, and its usage is the sum of its turn's calls. */
export function replyOf(message: Fields, isMirrored: boolean): Reply {
  const { stopReason, provider, model, api, providerReplay } = message;
  const counts = fieldsOf(message.usage);
  const status = STATUSES.get(stopReason) ?? "completed";
  const found = usageIn(counts);
  // A model that answered wrote something, so such counts are a client's guess.
  const isIncomplete = status === "completed" && found?.output === 0 && found.cacheRead === 0;
  const usage = isIncomplete ? undefined : found;
  const lastCall = countOf(fieldsOf(counts.contextUsage).promptTokens);
  const own = usage && (!isMirrored || lastCall === promptTokens(usage)) ? usage : undefined;
  const billed = billIn(fieldsOf(counts.cost), found ?? NO_TOKENS);
  const isCovered = SIGN_INS.has(provider) || SIGN_INS.has(api);
  return {
    status,
    provider: typeof provider === "string" ? provider : undefined,
    model: typeof model === "string" ? model : undefined,
    usage: own,
    counted: (!isIncomplete && lastCall) || (own && own.output > 0 ? promptTokens(own) : undefined),
    paid: (found ?? billed) && (usage ?? "incomplete"),
    billed,
    isCovered,
    isCompacted: isRecord(providerReplay) && String(providerReplay.type).endsWith("-compaction"),
  };
}
