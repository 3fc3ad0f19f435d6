import { z } from "zod";
import { supervisionShape, type SupervisionSettings } from "../../lifecycle/runtime/session/supervision-settings.ts";
import type { CatalogPage } from "../../lifecycle/workflows/supervision/supervisor.ts";
import { none, ofSession } from "./shapes.ts";

const node = z.string().optional();
const thread = z.object({ threadId: z.string(), node });

export const supervisionRequests = {
  supervision: none,
  configureSupervision: supervisionShape,
  codexThreads: z.object({ node, cursor: z.string().optional(), search: z.string().optional() }),
  continueThread: thread,
  archiveThread: thread.extend({ nothingElseRunsIt: z.boolean() }),
  releaseChat: ofSession,
};

export interface SupervisionResponses {
  supervision: SupervisionSettings;
  codexThreads: CatalogPage;
}
