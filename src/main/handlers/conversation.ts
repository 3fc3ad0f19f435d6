import { shell } from "electron";
import { manageAccount } from "../../lifecycle/app/account.ts";
import type { Application } from "../../lifecycle/app/application.ts";
import type { conversationRequests } from "../../preload/calls/conversation.ts";
import type { Handlers } from "../../preload/contract.ts";

export function conversationHandlers(application: Application): Handlers<typeof conversationRequests> {
  const { manager, preferences, setups } = application;
  return {
    submit: ({ sessionId, text, attachments }) => application.submit(sessionId, text, attachments),
    decide: async ({ sessionId, requestId, decision }) =>
      (await manager.open(sessionId)).runner.operator.decide(requestId, decision),
    stop: async ({ sessionId }) => (await manager.open(sessionId)).stop(),
    configure: ({ sessionId, change }) => setups.configure(sessionId, change),
    mute: ({ sessionId, rule, isMuted }) => setups.mute(sessionId, rule, isMuted),
    withdraw: async ({ sessionId, waitingId }) => (await manager.open(sessionId)).waiting.withdraw(waitingId),
    account: ({ action }) => manageAccount(manager, preferences.values.setup, action, openHttps),
  };
}

async function openHttps(url: string): Promise<void> {
  if (URL.parse(url)?.protocol !== "https:") throw new Error("Codex gave a sign-in address that is not https");
  await shell.openExternal(url);
}
