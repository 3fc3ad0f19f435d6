import type { Setup } from "../domain/settings/setup.ts";
import { describeAccount, signInWithChatGpt, signInWithKey } from "../runtime/harness/codex/account.ts";
import type { SessionManager } from "../runtime/session/manager.ts";

export const ACCOUNT_ACTIONS = ["read", "chatgpt", "key", "sign-out"] as const;

/** Signs Turnscope's own Codex in or out. Resolves with how it is signed in afterwards, if it is. */
export function manageAccount(
  manager: SessionManager,
  setup: Setup,
  action: (typeof ACCOUNT_ACTIONS)[number],
  openInBrowser: (url: string) => Promise<void>,
): Promise<string | undefined> {
  return manager.withCodex(setup, async (lease) => {
    if (action === "chatgpt") await signInWithChatGpt(lease, openInBrowser);
    if (action === "key") await signInWithKey(lease, setup.apiKeyEnv);
    if (action === "sign-out") await lease.call("account/logout", undefined);
    return describeAccount(lease);
  });
}
