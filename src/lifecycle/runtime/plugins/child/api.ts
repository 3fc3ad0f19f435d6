import { describeGap } from "../../../domain/engine/gaps.ts";
import type { PluginApi } from "../../../domain/engine/plugin-api.ts";
import { FIRED_HOOKS } from "../../../domain/turn/hook-names.ts";
import { resolvePath } from "../../../support/files.ts";
import type { LoadRequest, ProviderAuth } from "../protocol.ts";
import { ABSENT_MEMBERS } from "./absent-members.ts";
import { reportingMissing } from "./gaps.ts";
import { host, llmFor, logger, reportOnce } from "./link.ts";

/** Real members of OpenClaw's API that have no effect here, because Turnscope has no gateway. */
const INERT_MEMBERS = [
  "registerChannel",
  "registerCli",
  "registerGatewayMethod",
  "registerHook",
  "registerHttpRoute",
  "registerMemoryCapability",
  "registerMemoryPromptSection",
  "registerProvider",
];

type Handler = (...args: unknown[]) => unknown;

export interface CommandDefinition {
  name: string;
  description?: string;
  nativeNames?: Record<string, string>;
  handler: Handler;
}

interface Service {
  id: unknown;
  start: Handler;
  stop?: Handler;
}

const authForModel = async ({ model }: { model: { provider: string } }): Promise<ProviderAuth> =>
  host().resolveAuth({ provider: String(model.provider) });
const modelAuth = {
  getApiKeyForModel: authForModel,
  getRuntimeAuthForModel: authForModel,
  resolveApiKeyForProvider: (model: { provider: string }) => authForModel({ model }),
};

/** What a plugin has registered. */
export class Registry {
  readonly engineFactories = new Map<string, Handler>();
  readonly toolSources: unknown[] = [];
  readonly commands = new Map<string, CommandDefinition>();
  readonly services = new Map<string, Service>();
  readonly hooks: { name: string; handler: Handler; priority: number }[] = [];
}

/** The `api` that a plugin's `register` is given. */
export function createPluginApi({ id, root, entry, config, pluginConfig }: LoadRequest, registry: Registry): object {
  const inert = INERT_MEMBERS.map(
    (name) => [name, () => reportOnce("info", `api.${name} has no effect in Turnscope`, `api.${name}`)] as const,
  );
  const runtime = {
    llm: reportingMissing("api.runtime.llm", "info", llmFor("plugin"), ABSENT_MEMBERS.llm),
    modelAuth: reportingMissing("api.runtime.modelAuth", "info", modelAuth, ABSENT_MEMBERS.modelAuth),
  };

  const api = {
    ...Object.fromEntries(inert),
    id,
    name: id,
    source: entry,
    rootDir: root,
    registrationMode: "full",
    config,
    pluginConfig,
    logger,
    runtime: reportingMissing("api.runtime", "info", runtime, ABSENT_MEMBERS.runtime),
    resolvePath: (path: string) => resolvePath(path, root),
    registerContextEngine: (engineId: string, factory: Handler) => void registry.engineFactories.set(engineId, factory),
    registerTool: (toolOrFactory: unknown) => void registry.toolSources.push(toolOrFactory),
    registerService(service: Service) {
      if (!registry.services.has(String(service.id))) registry.services.set(String(service.id), service);
    },
    registerCommand(command: CommandDefinition) {
      for (const name of [command.name, ...Object.values(command.nativeNames ?? {})]) {
        registry.commands.set(name.toLowerCase(), command);
      }
    },
    on(name: string, handler: Handler, options?: { priority?: number }) {
      if (FIRED_HOOKS.includes(name)) registry.hooks.push({ name, handler, priority: options?.priority ?? 0 });
      else reportOnce("warn", `${describeGap(`The hook ${name}`)}, so it never fires`, `the hook ${name}`);
    },
  } satisfies Record<keyof PluginApi, unknown>;
  return reportingMissing("api", "info", api, ABSENT_MEMBERS.api);
}
