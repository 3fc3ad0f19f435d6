import type {
  CompactParams,
  CompactResult,
  DeltaRequest,
  SessionTarget,
  TranscriptDelta,
  VisibleEntry,
} from "../../../domain/engine/contract.ts";
import { maskCredentials } from "../../../support/credentials.ts";
import { host, origin } from "./link.ts";

// The parts of `openclaw/plugin-sdk` that context engines use. The kit exports them too, so none can be removed.

export const definePluginEntry = <Entry>(entry: Entry): Entry => entry;

export const emptyPluginConfigSchema = (): { jsonSchema: object } => ({
  jsonSchema: { type: "object", additionalProperties: false, properties: {} },
});

// These two render what a memory plugin contributes, and Turnscope runs none.
export const buildMemorySystemPromptAddition = (_params: object): string | undefined => undefined;
export const prepareMemorySystemPromptAddition = async (_params: object): Promise<string | undefined> => undefined;

export const delegateCompactionToRuntime = (_params: CompactParams): Promise<CompactResult> =>
  host().delegateCompaction(origin());

export const redactSensitiveText = (text: string): string => maskCredentials(text);

export const readVisibleSessionTranscriptMessageEntries = (target: SessionTarget): Promise<VisibleEntry[]> =>
  host().readTranscript({ ...origin(), target });

export const readSessionTranscriptVisibleMessageDelta = (request: DeltaRequest): Promise<TranscriptDelta> =>
  host().readTranscriptDelta({ ...origin(), request });
