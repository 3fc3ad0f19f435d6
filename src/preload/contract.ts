import type { z } from "zod";
import { analysisRequests, type AnalysisResponses } from "./calls/analysis.ts";
import { conversationRequests, type ConversationResponses } from "./calls/conversation.ts";
import { deviceRequests, type DeviceResponses } from "./calls/device.ts";
import { evaluationRequests, type EvaluationResponses } from "./calls/evaluation.ts";
import { fileRequests, type FileResponses } from "./calls/files.ts";
import { homeRequests, type HomeResponses } from "./calls/home.ts";
import { sessionRequests, type SessionResponses } from "./calls/sessions.ts";
import { supervisionRequests, type SupervisionResponses } from "./calls/supervision.ts";
import { workbenchRequests, type WorkbenchResponses } from "./calls/workbench.ts";

/** Every call that the window can make. The main process checks each request against this. */
export const requests = {
  ...sessionRequests,
  ...conversationRequests,
  ...analysisRequests,
  ...evaluationRequests,
  ...fileRequests,
  ...homeRequests,
  ...deviceRequests,
  ...supervisionRequests,
  ...workbenchRequests,
};

/** The calls that answer with something. */
type Responses = SessionResponses &
  ConversationResponses &
  AnalysisResponses &
  EvaluationResponses &
  DeviceResponses &
  FileResponses &
  HomeResponses &
  SupervisionResponses &
  WorkbenchResponses;

export type Method = keyof typeof requests;
export type Request<M extends Method> = z.output<(typeof requests)[M]>;
export type Response<M extends Method> = M extends keyof Responses ? Responses[M] : void;

/** What answers one group of calls or, by default, all of them. */
export type Handlers<Group = typeof requests> = {
  [M in Method & keyof Group]: (request: Request<M>) => Response<M> | Promise<Response<M>>;
};

export type DeviceHandlers = Handlers<typeof deviceRequests>;
