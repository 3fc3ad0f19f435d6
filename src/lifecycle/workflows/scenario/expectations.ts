import { z } from "zod";
import type { Finding } from "../../analysis/findings/finding.ts";
import { RULE_IDS } from "../../analysis/rules/index.ts";
import { SEVERITIES } from "../../domain/views/blame.ts";
import type { Session, Submitted } from "../../runtime/session/session.ts";
import { formatCount } from "../../support/basics.ts";
import { mask } from "../../support/secrets.ts";

/** Recordings mask credentials, so a search for one could never succeed, and a check for its absence never fail. */
export const sought = z
  .string()
  .min(1)
  .refine((text) => mask(text) === text, "this looks like a credential, which is never recorded");
const oneOrMore = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item));
const texts = oneOrMore(sought).optional();
const kindOfFinding = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum([...SEVERITIES, ...RULE_IDS]));

export const expectationsShape = z.strictObject({
  inRequest: texts,
  notInRequest: texts,
  inReply: texts,
  maxTokens: z.int().positive().optional(),
  /** Rules or severities. `true` stands for every error and warning. */
  noFindings: z
    .preprocess((value) => (value === true ? ["error", "warning"] : value), oneOrMore(kindOfFinding))
    .optional(),
  status: z.enum(["completed", "failed", "interrupted"]).optional(),
});
export type Expectations = z.infer<typeof expectationsShape>;

/** Whether only a step that sends a request can meet these. */
export const concernsRequest = ({ inRequest, notInRequest, maxTokens }: Expectations = {}): boolean =>
  Boolean(inRequest ?? notInRequest ?? maxTokens);

/** A session's findings after the span `since`, without the muted ones. */
export function findingsIn(session: Session, since?: number): Promise<Finding[]> {
  const { pins, setup } = session.store.state;
  return session.query("findings", { pins, muted: setup.mutedRules, since });
}

async function overCeiling(session: Session, rootId: number, maxTokens?: number): Promise<string[]> {
  if (maxTokens === undefined) return [];
  const tokens = await session.query("largestRequest", { rootId });
  if (tokens === undefined) return ["No request was sent, so its size cannot be checked"];
  return tokens > maxTokens
    ? [`The request has ${formatCount(tokens)} tokens, over the ceiling of ${formatCount(maxTokens)}`]
    : [];
}

/** Covers the session so far, so that one expectation on the last step speaks for a whole scenario. */
async function forbiddenFindings(session: Session, forbidden: string[] = []): Promise<string[]> {
  if (forbidden.length === 0) return [];
  await session.runner.quiet();
  const { pins, setup } = session.store.state;
  // A rule that is named here is wanted, muted or not: the expectation could never fail otherwise.
  const muted = setup.mutedRules.filter((rule) => !forbidden.includes(rule));
  return (await session.query("findings", { pins, muted }))
    .filter(({ rule, severity }) => forbidden.includes(rule) || forbidden.includes(severity))
    .map(({ rule, message }) => `There is a finding of ${rule}: ${message}`);
}

export function outcomeOf(submitted: Submitted): { status: string; reply: string; error?: string } {
  if (submitted.kind === "turn") return submitted.result;
  if (submitted.kind === "command") return { status: "completed", reply: submitted.result.text };
  return { status: submitted.result.ok ? "completed" : "failed", reply: "", error: submitted.result.reason };
}

/** One sentence for each expectation that a step did not meet. Unless told otherwise, a step is expected to complete. */
export async function unmetExpectations(
  session: Session,
  submitted: Submitted,
  expected: Expectations = {},
): Promise<string[]> {
  const { status, reply, error } = outcomeOf(submitted);
  const { inRequest = [], notInRequest = [], inReply = [], status: wanted = "completed" } = expected;
  const failures = inReply.filter((text) => !reply.includes(text)).map((text) => `"${text}" is not in the reply`);
  if (status !== wanted)
    failures.unshift(
      `The ${submitted.kind} ${status === "interrupted" ? "was " : ""}${status}${error ? `: ${error}` : ""}`,
    );

  const texts = [...inRequest, ...notInRequest];
  const search =
    texts.length > 0 ? await session.query("inRequest", { rootId: submitted.spanId, texts }) : { found: [] };
  if (!search) failures.push("No request was captured, so the expectations on it cannot be checked");
  for (const [index, isThere] of search?.found.entries() ?? []) {
    // A plugin's secrets are learnt only after the scenario has been read.
    if (mask(texts[index] ?? "") !== texts[index])
      failures.push("A credential is never recorded, so it cannot be looked for");
    else if (!isThere && search?.unknown)
      failures.push(`It is unknown whether "${texts[index]}" is in the request: ${search.unknown}`);
    else if (isThere !== index < inRequest.length)
      failures.push(`"${texts[index]}" is ${isThere ? "" : "not "}in the request`);
  }
  return [
    ...failures,
    ...(await overCeiling(session, submitted.spanId, expected.maxTokens)),
    ...(await forbiddenFindings(session, expected.noFindings)),
  ];
}
