import { CONTEXT_WINDOW, PROBE } from "../conversations.ts";

export const GATEWAY = { port: 18_789, token: "only-inside-the-namespace" };

/** Nothing that would look for the network. It cannot name `codex`, which OpenClaw would then try to fetch. */
export function quietConfig(dir: string) {
  return {
    update: { checkOnStart: false, auto: { enabled: false } },
    telemetry: { enabled: false },
    discovery: { mdns: { mode: "off" } },
    cron: { enabled: false },
    logging: { file: `${dir}/openclaw.log` },
    plugins: { slots: { memory: "none" } },
  };
}

/** The probe as the engine of two agents, `main` on the built-in runtime and `codex` on Codex. */
export function probingConfig(dir: string, baseUrl: string) {
  const provider = {
    baseUrl,
    apiKey: "none",
    api: "openai-responses",
    models: [{ id: "gpt-5.5", name: "gpt-5.5", input: ["text"], contextWindow: CONTEXT_WINDOW, maxTokens: 8000 }],
  };
  const codexSettings = Object.entries({
    model_provider: "local",
    "model_providers.local.name": "local",
    "model_providers.local.base_url": baseUrl,
    openai_base_url: baseUrl,
    chatgpt_base_url: baseUrl,
    "features.plugins": false,
    "features.apps": false,
    "analytics.enabled": false,
  }).flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]);
  const workspace = `${dir}/workspace`;

  return {
    ...quietConfig(dir),
    gateway: {
      mode: "local",
      bind: "loopback",
      port: GATEWAY.port,
      auth: { mode: "token", token: GATEWAY.token },
      controlUi: { enabled: false },
    },
    models: {
      mode: "replace",
      catalogRefresh: { enabled: false },
      providers: { local: provider, codex: { ...provider, agentRuntime: { id: "codex" } } },
    },
    agents: {
      ownership: "explicit",
      defaults: {
        systemAgent: { agentId: "main" },
        model: "local/gpt-5.5",
        utilityModel: "local/gpt-5.5",
        skipBootstrap: true,
        heartbeat: { every: "0m" },
        // Or there would be nothing old enough to compact in so short a conversation.
        compaction: { keepRecentTokens: 1 },
      },
      entries: { main: { workspace }, codex: { workspace, model: "codex/gpt-5.5" } },
    },
    plugins: {
      allow: ["codex", "probe"],
      load: { paths: [PROBE] },
      slots: { contextEngine: "probe", memory: "none" },
      entries: {
        probe: { enabled: true, hooks: { allowConversationAccess: true }, config: { folder: dir } },
        codex: {
          enabled: true,
          config: {
            discovery: { enabled: false },
            sessionCatalog: { enabled: false },
            appServer: { args: ["app-server", "--listen", "stdio://", ...codexSettings] },
          },
        },
      },
    },
  };
}

export const PRICES = { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 0 };

/** The same two agents with no engine, as most gateways are: with memory, and with a price for each model. */
export function pricedConfig(dir: string, baseUrl: string, window: number) {
  const config = probingConfig(dir, baseUrl);
  for (const provider of Object.values(config.models.providers))
    provider.models = provider.models.map((each) => ({
      ...each,
      contextWindow: window,
      contextTokens: window,
      cost: PRICES,
    }));
  const plugins = { allow: ["codex", "memory-core"], entries: { codex: config.plugins.entries.codex } };
  return { ...config, plugins, memory: { search: { provider: "none" } } };
}
