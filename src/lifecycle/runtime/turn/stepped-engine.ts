import { acceptedParams } from "../../domain/engine/capabilities.ts";
import type { ContextEngine } from "../../domain/engine/contract.ts";
import { ENGINE_METHODS, type EngineMethod } from "../../domain/engine/methods.ts";
import { assemblyShape, checkResult, compactResultShape } from "../../domain/engine/shapes.ts";
import type { Step } from "./stepper.ts";

type Call = (params: object) => Promise<unknown>;

function checked(method: EngineMethod, result: unknown): unknown {
  if (method === "assemble") return checkResult(method, assemblyShape, result);
  return method === "compact" ? checkResult(method, compactResultShape, result) : result;
}

/** The same engine with each call made a step, so that the lifecycle helpers know nothing of recording or pausing. */
export function steppedEngine(engine: ContextEngine, step: Step): ContextEngine {
  const calls = engine as unknown as Record<EngineMethod, Call>;
  const stepped = ENGINE_METHODS.filter((method) => method in engine).map((method): [string, Call] => [
    method,
    (params) => {
      const given = acceptedParams(engine.info, method, params);
      return step(method as "bootstrap", given, async () => checked(method, await calls[method](given)));
    },
  ]);
  return { info: engine.info, ...Object.fromEntries(stepped) } as ContextEngine;
}
