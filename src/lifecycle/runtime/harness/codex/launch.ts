import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Endpoint } from "../../../domain/requests/endpoint.ts";
import { isOffline } from "../../../domain/settings/choices.ts";
import { keyVariableOf, keyVariablesOf } from "../../../domain/settings/providers.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import { InputError } from "../../../support/errors.ts";
import { withoutUndefined } from "../../../support/values.ts";

/** How to reach an app-server. Sessions with equal launches share one. */
export type Launch = RemoteLaunch | LocalLaunch;

export interface RemoteLaunch {
  url: string;
  token?: string;
  /** Where it writes its traces, if we can read them. */
  traceRoot?: string;
  /** Other clients use it too, so a request about a thread on which we run no turn is theirs to answer. */
  shared?: boolean;
}

export interface LocalLaunch {
  command: string;
  args: string[];
  env: Record<string, string | undefined>;
  /** The folder of ours in which it runs and writes its traces. */
  dir: string;
  /** It and its commands run at a lower priority. */
  inBackground?: boolean;
}

const KEY_VARIABLE = "TURNSCOPE_MODEL_KEY";
/** Our own limit on a silent model comes first, where Codex's would only start another attempt. */
const IDLE_MARGIN_MS = 60_000;
const BASE_CONFIG = {
  // Each of these would reach the network on its own.
  "features.plugins": false,
  "features.apps": false,
  "features.remote_plugin": false,
  "analytics.enabled": false,
  check_for_update_on_startup: false,
  // A snapshot would write the environment, key included, to disk.
  "features.shell_snapshot": false,
};

/** By default Codex waits for ever for a server that is down. */
const BOUNDED_RETRIES = { "features.unbounded_connection_retries": false };

let bundled: string | undefined;

/** The native binary inside the pinned package. Its own launcher would add a Node process in between. */
export const bundledCodex = (): string => (bundled ??= findBundledCodex());

function findBundledCodex(): string {
  const require = createRequire(createRequire(import.meta.url).resolve("@openai/codex/package.json"));
  const platformPackage = `@openai/codex-${process.platform}-${process.arch}`;
  const vendor = require.resolve
    .paths(platformPackage)
    ?.map((modules) => join(modules, platformPackage, "vendor"))
    .find(existsSync);
  const [target] = vendor ? readdirSync(vendor) : [];
  if (!vendor || !target)
    throw new InputError(
      `This needs the package ${platformPackage}, which is not installed. Install Turnscope again without --omit=optional.`,
    );
  return join(vendor, target, "bin", process.platform === "win32" ? "codex.exe" : "codex");
}

export function launchFor(setup: Setup, endpoint: Endpoint | undefined, codexHome: string): Launch {
  if (setup.codexUrl) {
    const { codexUrl: url, codexTokenEnv, codexTraceRoot: traceRoot } = setup;
    return { url, traceRoot, token: codexTokenEnv && process.env[codexTokenEnv]?.trim() };
  }
  const config = {
    // Feedback goes to OpenAI, so it is open only to those who already use its sign-in.
    "feedback.enabled": !endpoint,
    "shell_environment_policy.exclude": [KEY_VARIABLE],
    ...BOUNDED_RETRIES,
    // With another provider, a stored sign-in must not be loaded and refreshed.
    cli_auth_credentials_store: endpoint ? "ephemeral" : "file",
    ...(endpoint && providerConfig(setup, endpoint.baseUrl, { env_key: endpoint.key && KEY_VARIABLE })),
  };
  const isWithheld = (name: string): boolean =>
    keyVariablesOf(setup).includes(name) || /^(?:CODEX|OPENAI)_/i.test(name);
  return {
    command: setup.codexCommand ?? bundledCodex(),
    args: argumentsFor(config),
    env: { ...inheritedEnvironment(isWithheld), CODEX_HOME: codexHome, [KEY_VARIABLE]: endpoint?.key },
    dir: codexHome,
  };
}

/** Codex in a home of the user's own, with the sign-in, the providers and the variables that they have set up. */
export function nativeLaunch(codexHome: string, dir: string, command = bundledCodex()): LocalLaunch {
  return { command, args: argumentsFor({}), env: { ...inheritedEnvironment(() => false), CODEX_HOME: codexHome }, dir };
}

function argumentsFor(config: object): string[] {
  // These JSON values are all valid TOML.
  const overrides = Object.entries({ ...BASE_CONFIG, ...config }).map(
    ([key, value]) => `${key}=${JSON.stringify(value)}`,
  );
  return ["app-server", ...overrides.flatMap((override) => ["-c", override])];
}

/** A real key never travels: the remote app-server reads the same variable in its own environment. */
export function remoteProviderConfig(setup: Setup, endpoint?: Endpoint): Record<string, unknown> {
  if (!endpoint) return {};
  const { baseUrl, key } = endpoint;
  const auth = isOffline(setup.modelSource)
    ? { experimental_bearer_token: key }
    : { env_key: key && keyVariableOf(setup) };
  return providerConfig(setup, baseUrl, auth);
}

function providerConfig(setup: Setup, baseUrl: string, auth: object): Record<string, unknown> {
  const id = setup.modelSource;
  // Codex retries at two levels, and announces only the outer one.
  const patience = {
    stream_idle_timeout_ms: Math.ceil(setup.modelTimeoutSeconds * 1000) + IDLE_MARGIN_MS,
    request_max_retries: 0,
  };
  // The name is what makes Codex compact remotely.
  const identity = id === "offline-hosted" ? { name: "OpenAI", supports_websockets: true } : { name: id };
  const provider = withoutUndefined({ ...identity, base_url: baseUrl, wire_api: "responses", ...patience, ...auth });
  const entries = Object.entries(provider).map(([name, value]) => [`model_providers.${id}.${name}`, value] as const);
  return { model_provider: id, ...BOUNDED_RETRIES, ...Object.fromEntries(entries) };
}

function inheritedEnvironment(isWithheld: (name: string) => boolean): Record<string, string | undefined> {
  const isOurs = (name: string): boolean => isWithheld(name) || /^(?:ELECTRON_|no_proxy$)/i.test(name);
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name)));
  const unproxied = [process.env.NO_PROXY ?? process.env.no_proxy, "127.0.0.1", "localhost"].filter(Boolean).join(",");
  return { ...inherited, NO_PROXY: unproxied };
}
