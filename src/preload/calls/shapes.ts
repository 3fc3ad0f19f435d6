import { z } from "zod";
import { setupShape } from "../../lifecycle/domain/settings/setup.ts";

export const none = z.undefined();
export const sessionId = z.string();
export const ofSession = z.object({ sessionId });
export const change = setupShape.partial();
