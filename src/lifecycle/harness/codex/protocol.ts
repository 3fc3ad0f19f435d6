import type { ClientRequest, InitializeResponse, ServerNotification, v2 } from "./generated/index.ts";

/** The generator does not tie responses to methods, so this does it for the ones that we call. */
interface Responses {
  initialize: InitializeResponse;
  "thread/start": v2.ThreadStartResponse;
  "thread/resume": v2.ThreadResumeResponse;
  "thread/unsubscribe": v2.ThreadUnsubscribeResponse;
  "thread/inject_items": v2.ThreadInjectItemsResponse;
  "thread/compact/start": v2.ThreadCompactStartResponse;
  "turn/start": v2.TurnStartResponse;
  "turn/interrupt": v2.TurnInterruptResponse;
  "account/read": v2.GetAccountResponse;
  "account/login/start": v2.LoginAccountResponse;
  "account/logout": v2.LogoutAccountResponse;
}

export type Method = keyof Responses;
export type Params<M extends Method> = Extract<ClientRequest, { method: M }>["params"];
export type Result<M extends Method> = Responses[M];
export type Notification = ServerNotification;
