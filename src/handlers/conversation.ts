import { manageAccount } from "../lifecycle/app/account.ts";
import { keepDraft, readDraft } from "../lifecycle/app/drafts.ts";
import { Page } from "../lifecycle/app/page.ts";
import type { conversationRequests } from "../preload/calls/conversation.ts";
import type { Handlers } from "../preload/contract.ts";
import type { FrontEnd } from "./front-end.ts";

export function conversationHandlers(page: Page, frontEnd: FrontEnd): Handlers<typeof conversationRequests> {
  const [{ manager }, { setups }] = [page.app, page];
  return {
    submit: ({ sessionId, text, attachments }) => page.submit(sessionId, text, attachments),
    draft: async ({ sessionId }) => readDraft((await manager.open(sessionId)).store.dir),
    keepDraft: async ({ sessionId, text }) => keepDraft((await manager.open(sessionId)).store.dir, text),
    decide: async ({ sessionId, requestId, decision }) =>
      (await manager.open(sessionId)).runner.operator.decide(requestId, decision),
    stop: async ({ sessionId }) => (await manager.open(sessionId)).stop(),
    configure: ({ sessionId, change, cleared = [] }) =>
      setups.configure(sessionId, { ...change, ...Object.fromEntries(cleared.map((key) => [key, undefined])) }),
    mute: ({ sessionId, rule, isMuted }) => setups.mute(sessionId, rule, isMuted),
    withdraw: async ({ sessionId, waitingId }) => (await manager.open(sessionId)).waiting.withdraw(waitingId),
    account: async ({ sessionId, action }) =>
      manageAccount(manager, (await manager.open(sessionId)).store.setup, action, frontEnd.openSignIn),
  };
}
