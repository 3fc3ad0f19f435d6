import { serveParent } from "../../support/rpc.ts";
import { ModelService } from "./service.ts";

// The worker's entry: counting tokens would hold up the thread that runs the sessions.

const service = new ModelService();
const api = { listen: service.listen.bind(service), setScript: service.model.setScript.bind(service.model) };
export type OfflineModelServer = typeof api;

serveParent(api);
