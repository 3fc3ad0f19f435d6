import { InputError } from "../../../support/errors.ts";
import { isRecord } from "../../../support/values.ts";
import type { Lease } from "./pool.ts";

const SIGN_IN_TIMEOUT_MS = 10 * 60_000;

/** Who is signed in to the harness's own CODEX_HOME, or undefined for nobody. */
export async function describeAccount(lease: Lease): Promise<string | undefined> {
  const { account } = await lease.call("account/read", {});
  if (!account) return undefined;
  return account.type === "chatgpt" ? `ChatGPT (${account.email ?? account.planType})` : "an API key";
}

/** Where Codex's own settings send its requests. */
export async function configuredAddress(lease: Lease): Promise<string> {
  const { config } = await lease.call("config/read", {}).catch(() => ({ config: undefined }));
  const id = config?.model_provider ?? "openai";
  const provider = isRecord(config?.model_providers) ? config.model_providers[id] : undefined;
  const url = id === "openai" ? config?.openai_base_url : isRecord(provider) && provider.base_url;
  return typeof url === "string" ? url : `Codex's provider ${id}`;
}

export async function signInWithKey(lease: Lease, variable: string): Promise<void> {
  const apiKey = process.env[variable];
  if (!apiKey) throw new InputError(`${variable} is not set in Turnscope's environment`);
  await lease.call("account/login/start", { type: "apiKey", apiKey });
}

/** Resolves once the user has finished in the browser. */
export async function signInWithChatGpt(lease: Lease, openUrl: (url: string) => Promise<void>): Promise<void> {
  const finished = Promise.withResolvers<string | undefined>();
  using _listening = lease.connection.listen(undefined, {
    onNotification({ method, params }) {
      if (method === "account/login/completed")
        finished.resolve(params.success ? undefined : (params.error ?? "it was refused"));
    },
  });
  using _watching = lease.connection.onClose(finished.resolve);
  using _timer = setTimeout(finished.resolve, SIGN_IN_TIMEOUT_MS, "it was not finished in time");

  const login = await lease.call("account/login/start", { type: "chatgpt" });
  if (login.type === "chatgpt") await openUrl(login.authUrl);
  const failure = await finished.promise;
  if (failure) throw new InputError(`Sign-in failed: ${failure}`);
}
