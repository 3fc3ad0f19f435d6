import { mkdirSync } from "node:fs";
import { z } from "zod";
import type { RewriteRequest } from "../../../domain/engine/contract.ts";
import { ENGINE_METHODS } from "../../../domain/engine/methods.ts";
import { checkResult, engineInfoShape } from "../../../domain/engine/shapes.ts";
import { messageOf } from "../../../support/errors.ts";
import type { Remote } from "../../../support/rpc.ts";
import { isRecord } from "../../../support/values.ts";
import type { HostApi, LoadRequest, PluginCalls, PluginProcessApi } from "../protocol.ts";
import { ABSENT_MEMBERS } from "./absent-members.ts";
import { createPluginApi, Registry } from "./api.ts";
import { reportingMissing, rethrowNamingGap } from "./gaps.ts";
import { resolveApproval, runHandlers } from "./hooks.ts";
import { asJson, causes, host, linkTo, llmFor, log, logger, origin } from "./link.ts";
import { notingMutation } from "./mutation.ts";
import { notingStall } from "./stall.ts";

const MAX_WRAPPERS = 4;

type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;

const toolShape = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/, "expected at most 64 letters, digits, _ or -"),
  description: z.string().catch(""),
  parameters: z.looseObject({}).catch({ type: "object", properties: {} }),
  catalogMode: z.literal("direct-only").optional().catch(undefined),
  execute: z.function(),
});

/** A plugin exports a function or an object with `register`, perhaps inside `default` or `module` wrappers. */
function findRegister(exported: unknown, depth = 0): ((api: object) => unknown) | undefined {
  if (typeof exported === "function") return exported as (api: object) => unknown;
  if (!isRecord(exported) || depth > MAX_WRAPPERS) return undefined;
  const { register } = exported;
  if (typeof register === "function") return (api) => register.call(exported, api) as unknown;
  return findRegister(exported.default, depth + 1) ?? findRegister(exported.module, depth + 1);
}

/** Runs one plugin, whose module `importEntry` gives, and answers Turnscope's calls to it. */
export function runPlugin(
  turnscope: Remote<HostApi>,
  importEntry: (request: LoadRequest) => Promise<unknown>,
): Omit<PluginProcessApi, "isBusy"> {
  const link = linkTo(turnscope);
  const registry = new Registry();
  const engines = new Map<string, Promise<Methods>>();
  /** What `prepareSubagentSpawn` returned, by the child's key, until that child has ended. */
  const preparations = new Map<string | undefined, Methods>();
  let loaded: LoadRequest;
  let cancellation = new AbortController();

  function engineFor(engineId: string): Promise<Methods> {
    const create = async (): Promise<Methods> => {
      const engine = await registry.engineFactories.get(engineId)?.({ config: loaded.config, ...loaded.dirs });
      if (!isRecord(engine) || typeof engine.assemble !== "function") {
        throw new Error(`The factory of the engine ${engineId} returned no object with an assemble method`);
      }
      return engine as Methods;
    };
    const engine = engines.get(engineId) ?? create();
    engines.set(engineId, engine);
    return engine;
  }

  /** One faulty tool does not cost the others. */
  async function toolsFor(context: object): Promise<{ spec: z.infer<typeof toolShape>; tool: Methods }[]> {
    const made = registry.toolSources.map(async (source) => {
      try {
        const factory = isRecord(source) && source.contextVersion === 2 ? source.create : source;
        const tools: unknown =
          typeof factory === "function"
            ? await (factory as (context: object) => unknown)({ ...context, config: loaded.config })
            : factory;
        return [tools ?? []]
          .flat()
          .map((tool) => ({ spec: checkResult("registerTool", toolShape, tool), tool: tool as Methods }));
      } catch (error) {
        log("error", `A tool was left out: ${messageOf(error)}`);
        return [];
      }
    });
    return (await Promise.all(made)).flat();
  }

  function withCapabilities(runtimeContext: unknown, rewrite = false): object | undefined {
    if (!isRecord(runtimeContext)) return undefined;
    const rewriteTranscriptEntries = (request: RewriteRequest): Promise<unknown> =>
      host().rewriteTranscript({ ...origin(), request: asJson(request, "The request") as RewriteRequest });
    return {
      ...runtimeContext,
      // The config comes with the folders, where a call gets those at all.
      ...("agentDir" in runtimeContext && { config: loaded.config }),
      ...("llm" in runtimeContext && { llm: llmFor("context-engine") }),
      ...(rewrite && { rewriteTranscriptEntries }),
    };
  }

  const calls: PluginCalls = {
    async load(request) {
      loaded = request;
      mkdirSync(request.dirs.agentDir, { recursive: true });
      const register = findRegister(await importEntry(request));
      if (!register) throw new Error(`${request.entry} exports neither a function nor an object with register`);
      const registering = register(createPluginApi(request, registry));
      await registering;

      return {
        engineIds: [...registry.engineFactories.keys()],
        hooks: registry.hooks.map(({ name }) => name),
        commands: [...registry.commands].map(([name, { description }]) => ({
          name,
          description: String(description ?? ""),
        })),
        services: [...registry.services.keys()],
        asynchronous: registering instanceof Promise,
      };
    },

    async describeEngine({ engineId }) {
      const engine = await engineFor(engineId);
      const info = checkResult(
        "The engine's info",
        engineInfoShape,
        Object.assign({ id: engineId, name: engineId }, engine.info),
      );
      // The required methods are listed even when absent, so that calling one fails by name.
      const isRequired = (method: string): boolean => method === "ingest" || method === "compact";
      return {
        info,
        methods: ENGINE_METHODS.filter((method) => isRequired(method) || typeof engine[method] === "function"),
      };
    },

    async callEngine({ engineId, method, params, extras }) {
      const engine = await engineFor(engineId);
      if (typeof engine[method] !== "function") throw new Error(`The engine ${engineId} has no ${method} method`);
      const { availableTools, runtimeContext } = params as { availableTools?: string[]; runtimeContext?: object };
      const given = {
        ...params,
        ...(availableTools && { availableTools: new Set(availableTools) }),
        ...(runtimeContext && { runtimeContext: withCapabilities(runtimeContext, extras.rewrite) }),
        ...(extras.abortSignal && { abortSignal: cancellation.signal }),
      };
      const result = await notingMutation(given, () => notingStall(async () => engine[method]?.(given)));
      const { childSessionKey } = params as { childSessionKey?: string };
      preparations.delete(childSessionKey);
      if (method !== "prepareSubagentSpawn") return result;
      if (isRecord(result) && typeof result.rollback === "function")
        preparations.set(childSessionKey, result as Methods);
      return preparations.has(childSessionKey);
    },

    async rollBackSpawn({ childSessionKey }) {
      const preparation = preparations.get(childSessionKey);
      preparations.delete(childSessionKey);
      await preparation?.rollback?.();
    },

    async listTools({ context }) {
      return (await toolsFor(context)).map(({ spec: { execute: _execute, ...spec } }) => spec);
    },

    async callTool({ context, id, name, arguments: args }) {
      const found = (await toolsFor(context)).find(({ spec }) => spec.name === name);
      if (!found) throw new Error(`The plugin no longer offers the tool ${name}`);
      return found.tool.execute?.(id, args, cancellation.signal);
    },

    runHook: ({ name, event, context }) => runHandlers(registry, name, event, context),
    resolveApproval: ({ resolutionId, decision }) => resolveApproval(resolutionId, decision),

    async runCommand({ name, context }) {
      const runtimeContext = withCapabilities((context as { runtimeContext?: object }).runtimeContext);
      return registry.commands.get(name)?.handler({ ...context, config: loaded.config, runtimeContext });
    },

    async runService({ id, phase }) {
      const { config, dirs } = loaded;
      const context = { config, workspaceDir: dirs.workspaceDir, stateDir: process.env.OPENCLAW_STATE_DIR, logger };
      await registry.services.get(id)?.[phase]?.(reportingMissing("ctx", "info", context, ABSENT_MEMBERS.service));
    },

    async dispose() {
      const made = [...engines.values()];
      engines.clear();
      for (const engine of made) await (await engine.catch(() => undefined))?.dispose?.();
    },
  };

  return {
    call: ({ method, request, ...cause }) =>
      causes.run({ ...cause, link }, async () => {
        const answer = calls[method] as (request: object) => Promise<unknown>;
        return asJson(await answer(request).catch(rethrowNamingGap), "The result");
      }),
    abortCalls() {
      cancellation.abort();
      cancellation = new AbortController();
    },
  };
}
