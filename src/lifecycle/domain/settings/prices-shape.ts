import { z } from "zod";
import type { Prices } from "../pricing.ts";

const amount = z.number().nonnegative().default(0);
const ratesShape = z.object({ input: amount, output: amount, cacheRead: amount, cacheWrite: amount });

export const pricesShape = ratesShape.extend({
  tieredPricing: z
    .array(ratesShape.extend({ range: z.tuple([z.number()], z.number().nullable()) }))
    .overwrite((tiers) => tiers.toSorted((a, b) => a.range[0] - b.range[0]))
    .optional()
    .catch(undefined),
}) satisfies z.ZodType<Prices>;
