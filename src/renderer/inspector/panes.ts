import { compactionPane } from "../compaction/CompactionPane.tsx";
import { overviewPane } from "../overview/OverviewPane.tsx";
import { contextPane } from "./ContextPane.tsx";
import { findingsPane } from "./FindingsPane.tsx";
import { instructionsPane } from "./InstructionsPane.tsx";
import { pinsPane } from "./PinsPane.tsx";
import { protocolPane } from "./ProtocolPane.tsx";
import { replayDiffPane } from "./ReplayDiffPane.tsx";
import { requestPane } from "./RequestPane.tsx";
import { stepPane } from "./StepPane.tsx";
import { transcriptPane } from "./TranscriptPane.tsx";

/** In the order of their tabs. Ctrl and a digit chooses one of the first nine. */
export const PANES = [
  overviewPane,
  stepPane,
  contextPane,
  instructionsPane,
  requestPane,
  transcriptPane,
  compactionPane,
  protocolPane,
  pinsPane,
  findingsPane,
  replayDiffPane,
];
