import { serveParent } from "../../support/rpc.ts";
import { vacuum } from "../../support/vacuum.ts";
import { fileCalls } from "./file-calls.ts";
import { searchFile } from "./file-search.ts";
import { recordingCalls } from "./recording-calls.ts";

const api = { ...recordingCalls, ...fileCalls, searchFile, vacuum };
export type AnalysisWorker = typeof api;

serveParent(api);
