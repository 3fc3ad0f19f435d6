import type { ClientRequest, InitializeResponse, ServerNotification, ServerRequest, v2 } from "./generated/index.ts";

/** The generator does not tie responses to methods, so this does it for the ones that we call. */
interface Responses {
  initialize: InitializeResponse;
  "thread/start": v2.ThreadStartResponse;
  "thread/resume": v2.ThreadResumeResponse;
  "thread/list": v2.ThreadListResponse;
  "thread/read": v2.ThreadReadResponse;
  "thread/turns/list": v2.ThreadTurnsListResponse;
  "thread/fork": v2.ThreadForkResponse;
  "thread/archive": v2.ThreadArchiveResponse;
  "thread/delete": v2.ThreadDeleteResponse;
  "thread/unsubscribe": v2.ThreadUnsubscribeResponse;
  "thread/inject_items": v2.ThreadInjectItemsResponse;
  "thread/compact/start": v2.ThreadCompactStartResponse;
  "turn/start": v2.TurnStartResponse;
  "turn/interrupt": v2.TurnInterruptResponse;
  "turn/steer": v2.TurnSteerResponse;
  "model/list": v2.ModelListResponse;
  "config/read": v2.ConfigReadResponse;
  "feedback/upload": v2.FeedbackUploadResponse;
  "account/read": v2.GetAccountResponse;
  "account/login/start": v2.LoginAccountResponse;
  "account/logout": v2.LogoutAccountResponse;
}

export type Method = keyof Responses;
export type Params<M extends Method> = Extract<ClientRequest, { method: M }>["params"];
export type Result<M extends Method> = Responses[M];
export type Notification = ServerNotification;

/** The requests of Codex's that we answer, each with the answer that refuses it. */
export const REFUSALS = {
  "item/tool/call": {
    success: false,
    contentItems: [{ type: "inputText", text: "No turn is running." }],
  } as v2.DynamicToolCallResponse,
  "item/commandExecution/requestApproval": { decision: "decline" } as v2.CommandExecutionRequestApprovalResponse,
  "item/fileChange/requestApproval": { decision: "decline" } as v2.FileChangeRequestApprovalResponse,
  "item/permissions/requestApproval": { permissions: {}, scope: "turn" } as v2.PermissionsRequestApprovalResponse,
  "item/tool/requestUserInput": { answers: {} } as v2.ToolRequestUserInputResponse,
  "mcpServer/elicitation/request": {
    action: "decline",
    content: null,
    _meta: null,
  } as v2.McpServerElicitationRequestResponse,
};
export type CodexRequest = Extract<ServerRequest, { method: keyof typeof REFUSALS }>;
export type CodexAnswer = (typeof REFUSALS)[keyof typeof REFUSALS];
