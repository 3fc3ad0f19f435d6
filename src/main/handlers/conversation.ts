import { shell } from "electron";
import { describeAccount, signInWithChatGpt, signInWithKey } from "../../lifecycle/runtime/harness/codex/account.ts";
import { toImage } from "../../lifecycle/runtime/workspace/images.ts";
import type { conversationRequests } from "../../preload/calls/conversation.ts";
import type { Handlers } from "../../preload/contract.ts";
import type { Desk } from "../desk.ts";

export function conversationHandlers(desk: Desk): Handlers<typeof conversationRequests> {
  const { host, preferences } = desk;
  return {
    async submit({ sessionId, text, attachments = [] }) {
      const session = await host.open(sessionId);
      const images = await Promise.all(attachments.map(({ name, bytes }) => toImage(Buffer.from(bytes), name)));
      session.runner.stepper.breakpoints = desk.breakpoints;
      await session.submit(text, { images, attended: true });
    },
    decide: async ({ sessionId, requestId, decision }) =>
      (await host.open(sessionId)).runner.operator.decide(requestId, decision),
    stop: async ({ sessionId }) => (await host.open(sessionId)).stop(),
    async configure({ sessionId, change }) {
      await (await host.open(sessionId)).configure(change);
      await preferences.update({ setup: { ...preferences.values.setup, ...change } });
    },
    account: ({ action }) =>
      host.withCodex(preferences.values.setup, async (lease) => {
        if (action === "chatgpt") await signInWithChatGpt(lease, openHttps);
        if (action === "key") await signInWithKey(lease, preferences.values.setup.apiKeyEnv);
        if (action === "sign-out") await lease.call("account/logout", undefined);
        return describeAccount(lease);
      }),
  };
}

async function openHttps(url: string): Promise<void> {
  if (URL.parse(url)?.protocol !== "https:") throw new Error("Codex gave a sign-in address that is not https");
  await shell.openExternal(url);
}
