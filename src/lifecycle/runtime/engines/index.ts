import type { ContextEngine } from "../../domain/engine/contract.ts";
import { createLegacyEngine } from "./legacy.ts";
import type { EngineServices } from "./services.ts";
import { createSlidingWindowEngine } from "./sliding-window.ts";
import { createSummarizingEngine } from "./summarizing.ts";

export const BUILTIN_ENGINES = new Map<string, (services: EngineServices) => ContextEngine>([
  ["legacy", createLegacyEngine],
  ["sliding-window", createSlidingWindowEngine],
  ["summarizing", createSummarizingEngine],
]);
