import { z } from "zod";
import { onceIfImmutable } from "../../support/snapshot.ts";
import { describeIssues } from "../../support/validation.ts";
import type { AssembleResult, CompactResult, ContextEngineInfo } from "./contract.ts";
import type { AgentMessage } from "./messages.ts";

// These check what the host goes on to read, and no more: real plugins bend the rest of the contract.

const block = z.looseObject({ type: z.string() }).superRefine((value, context) => {
  const required = value.type === "text" ? ["text"] : value.type === "toolCall" ? ["id", "name"] : [];
  for (const field of required.filter((name) => typeof value[name] !== "string")) {
    context.addIssue({ code: "custom", path: [field], message: "expected a string" });
  }
});

export const messageShape = z.looseObject({
  role: z.string("expected a string"),
  content: z.union([z.string(), z.array(block)], "expected a string or a list of well-formed blocks").nullish(),
  summary: z.string().nullish(),
  output: z.string().nullish(),
}) as z.ZodType<AgentMessage>;

const issuesIn = onceIfImmutable((message: unknown) => messageShape.safeParse(message).error?.issues ?? []);

/** Hands on the very messages that it was given, so that each is known again in the next turn. */
const messageList = z.array(z.unknown()).superRefine((messages, context) => {
  for (const [index, message] of messages.entries())
    for (const issue of issuesIn(message)) context.addIssue({ ...issue, path: [index, ...issue.path] });
});

const label = z.union([z.string(), z.number().transform(String)]).optional();

export const assemblyShape = z.looseObject({
  messages: messageList,
  estimatedTokens: z.number().catch(0),
  systemPromptAddition: z.string().nullish(),
  contextProjection: z
    .looseObject({ mode: z.enum(["per_turn", "thread_bootstrap"]), epoch: label, fingerprint: label })
    .nullish(),
}) as z.ZodType<AssembleResult>;

export const compactResultShape = z.looseObject({
  ok: z.boolean(),
  compacted: z.boolean(),
}) as z.ZodType<CompactResult>;

export class InvalidResultError extends Error {
  override name = "InvalidResultError";
}

export function checkResult<T>(method: string, shape: z.ZodType<T>, result: unknown): T {
  const checked = shape.safeParse(result);
  if (checked.success) return checked.data;
  throw new InvalidResultError(`${method} returned an invalid result: ${describeIssues(checked.error)}`);
}

export const llmRequestShape = z.object({
  messages: z.array(z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() })).min(1),
  systemPrompt: z.string().optional(),
  model: z.string().optional(),
  // These are hints, and OpenClaw goes on without one that it cannot read.
  maxTokens: z.number().positive().optional().catch(undefined),
  temperature: z.number().optional().catch(undefined),
  reasoning: z
    .enum(["off", "minimal", "low", "medium", "high", "xhigh", "adaptive", "max", "ultra"])
    .optional()
    .catch(undefined),
  responseFormat: z.looseObject({}).optional().catch(undefined),
  agentId: z.string().optional(),
  requiredAuthMode: z.literal("oauth").optional(),
  execution: z
    .object({ mode: z.literal("isolated-agent-runtime"), timeoutMs: z.int32().positive().optional() })
    .optional(),
  purpose: z.string().optional(),
});

export const rewriteRequestShape = z.object({
  replacements: z.array(z.object({ entryId: z.string(), message: messageShape })),
  allowedRewriteSuffixEntryIds: z.array(z.string()).optional(),
});

const requirement = z.looseObject({ requiredCapabilities: z.array(z.string()) });
export const engineInfoShape = z.looseObject({
  id: z.string(),
  name: z.string(),
  acceptedHostParams: z.array(z.string()).optional(),
  hostRequirements: z.record(z.string(), requirement.optional()).optional(),
}) as z.ZodType<ContextEngineInfo>;
