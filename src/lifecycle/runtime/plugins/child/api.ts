import { FIRED_HOOKS } from "../../../domain/turn/hook-names.ts";
import { resolvePath } from "../../../support/files.ts";
import type { LoadRequest } from "../protocol.ts";
import { llm, log, reportingMissing, reportOnce } from "./link.ts";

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
  "registerService",
];

type Handler = (...args: unknown[]) => unknown;

export interface CommandDefinition {
  name: string;
  description?: string;
  nativeNames?: Record<string, string>;
  handler: Handler;
}

/** What a plugin has registered. */
export class Registry {
  readonly engineFactories = new Map<string, Handler>();
  readonly toolSources: unknown[] = [];
  readonly commands = new Map<string, CommandDefinition>();
  readonly hooks: { name: string; handler: Handler; priority: number }[] = [];
}

/** The `api` that a plugin's `register` is given. */
export function createPluginApi({ id, root, entry, config, pluginConfig }: LoadRequest, registry: Registry): object {
  const inert = INERT_MEMBERS.map(
    (name) => [name, () => reportOnce("info", `api.${name} has no effect in Turnscope`)] as const,
  );
  const levels = (["debug", "info", "warn", "error"] as const).map(
    (level) => [level, log.bind(undefined, level)] as const,
  );

  return reportingMissing("api", "info", {
    ...Object.fromEntries(inert),
    id,
    name: id,
    source: entry,
    rootDir: root,
    registrationMode: "full",
    config,
    pluginConfig,
    logger: Object.fromEntries(levels),
    runtime: reportingMissing("api.runtime", "info", { llm }),
    resolvePath: (path: string) => resolvePath(path, root),
    registerContextEngine: (engineId: string, factory: Handler) => void registry.engineFactories.set(engineId, factory),
    registerTool: (toolOrFactory: unknown) => void registry.toolSources.push(toolOrFactory),
    registerCommand(command: CommandDefinition) {
      for (const name of [command.name, ...Object.values(command.nativeNames ?? {})]) {
        registry.commands.set(name.toLowerCase(), command);
      }
    },
    on(name: string, handler: Handler, options?: { priority?: number }) {
      if (FIRED_HOOKS.includes(name)) registry.hooks.push({ name, handler, priority: options?.priority ?? 0 });
      else reportOnce("warn", `The hook ${name} is not provided by Turnscope, so it never fires`);
    },
  });
}
