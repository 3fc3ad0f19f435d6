import { z } from "zod";
import type { Session, Submitted } from "../session/session.ts";
import { maskCredentials } from "../support/credentials.ts";

/** Recordings mask credentials, so a search for one could never succeed, and a check for its absence never fail. */
export const sought = z
  .string()
  .min(1)
  .refine((text) => maskCredentials(text) === text, "this looks like a credential, which is never recorded");
const texts = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(sought)).optional();

export const expectationsShape = z.strictObject({
  inRequest: texts,
  notInRequest: texts,
  inReply: texts,
  status: z.enum(["completed", "failed", "interrupted"]).optional(),
});
export type Expectations = z.infer<typeof expectationsShape>;

/** Whether only a step that sends a request can meet these. */
export const concernsRequest = ({ inRequest, notInRequest }: Expectations = {}): boolean =>
  Boolean(inRequest ?? notInRequest);

function outcomeOf(submitted: Submitted): { status: string; reply: string; error?: string } {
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
  const found = texts.length > 0 ? await session.query("inRequest", { rootId: submitted.spanId, texts }) : [];
  if (!found) failures.push("No request was captured, so the expectations on it cannot be checked");
  for (const [index, isThere] of found?.entries() ?? []) {
    if (isThere !== index < inRequest.length)
      failures.push(`"${texts[index]}" is ${isThere ? "" : "not "}in the request`);
  }
  return failures;
}
