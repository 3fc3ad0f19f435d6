import { codexRollout } from "./codex-rollout.ts";
import type { FileFormat } from "./format.ts";
import { openclawBranch } from "./openclaw-branch.ts";
import { openclawHtml } from "./openclaw-html.ts";
import { openclawSession } from "./openclaw-session.ts";
import { openclawStore } from "./openclaw-store.ts";
import { turnscopeRecording } from "./turnscope-recording.ts";
import { turnscopeSpool } from "./turnscope-spool.ts";

/** In the order in which they are tried: those that must read a whole file to tell come last. */
export const FORMATS: FileFormat[] = [
  turnscopeRecording,
  openclawStore,
  openclawHtml,
  turnscopeSpool,
  openclawSession,
  codexRollout,
  openclawBranch,
];
