import { LEAST_REAL_WINDOW } from "../../domain/pressure.ts";
import type { Pricing } from "../../domain/pricing.ts";
import type { Setup } from "../../domain/settings/setup.ts";
import type { Job, ReadSession } from "./lane.ts";
import { modelledGateway, onOwnFooting } from "./ran-on.ts";
/** What is the same for all of an evaluation's jobs. */
export interface Footing {
  /** The sessions are a gateway's, and each is played on its own runtime, model and window. */
  isOfGateway: boolean;
  /** What the gateway's engine adds to the instructions, and so to the sessions' own counts. */
  additionTokens?: number;
  pricing: Pricing;
}

/** One session under one set-up. A gateway's sessions each have their own prices. */
export function termsOf(
  candidate: Setup,
  read: ReadSession,
  { isOfGateway, additionTokens, pricing }: Footing,
): Pick<Job, "setup" | "gateway" | "pricing" | "digest" | "path"> {
  const { digest, path, conditions, ranOn } = read;
  const setup = isOfGateway ? onOwnFooting(candidate, ranOn) : candidate;
  const modelWindow = isOfGateway ? ranOn.modelWindow : undefined;
  const isReal = (setup.tokenBudget ?? Infinity) >= LEAST_REAL_WINDOW;
  const gateway =
    conditions && isReal ? modelledGateway(conditions, setup, { modelWindow, additionTokens }) : undefined;
  return { digest, path, setup, gateway, pricing: (isOfGateway && pricing.unit === "usd" && read.pricing) || pricing };
}
