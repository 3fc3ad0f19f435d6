import { create } from "zustand";
import type { Finding } from "../lifecycle/analysis/findings/finding.ts";
import type { TimelineEntry } from "../lifecycle/analysis/views/timeline.ts";
import type { ApplicationState } from "../lifecycle/app/state.ts";
import type { ViewLink } from "../lifecycle/domain/views/link.ts";
import type { Method, Request } from "../preload/contract.ts";
import { call, messageOf } from "./api.ts";
import type { PaneId } from "./inspector/pane-ids.ts";
import { refresh } from "./query-client.ts";

export type DialogState =
  | { kind: "settings" }
  | { kind: "plugin" }
  | { kind: "new-engine" }
  | { kind: "edit"; spanId: number }
  | { kind: "go-on"; entry?: TimelineEntry; draft?: string }
  | { kind: "delete"; sessionId: string; title: string }
  | { kind: "delete-result"; id: string; name: string }
  | { kind: "export"; sessionId: string }
  | { kind: "traces"; sessionId: string };

export const VIEW_NAMES = ["session", "codex", "home", "evaluate", "start"] as const;

export type Choosing = Request<"choosePaths"> & { answer(paths: string[]): void };

export interface State {
  app?: ApplicationState;
  view: (typeof VIEW_NAMES)[number];
  /** The one selection that drives every pane. Without a `rootId` it follows the newest entry. */
  selection: Partial<Omit<ViewLink, "view">>;
  tab: PaneId;
  requestView: "anatomy" | "diff";
  /** Where a link into another session leads, until that session is on show. */
  arriving?: { sessionId: string; place: ViewLink };
  /** Those of the session on show, for the badges. */
  findings: Finding[];
  /** The text that the map and the Pins pane follow, without a pin. */
  traced?: string;
  dialog?: DialogState;
  error?: string;
  /** In a browser: the files that are being chosen, over any dialog, and why the server cannot be reached. */
  choosing?: Choosing;
  trouble?: string;
}

export const useStore = create<State>(() => ({
  view: "session",
  selection: {},
  tab: "overview",
  requestView: "anatomy",
  findings: [],
}));
export const update = (change: Partial<State>): void => useStore.setState(change);
export const showDialog = (dialog: DialogState): void => update({ dialog });
export const closeDialog = (): void => update({ dialog: undefined });

/** Follows a link: selects the entry, the step and the row, in the pane that shows them. */
export function show({ view, ...selection }: ViewLink): void {
  const inDiff = view === "request-diff";
  update({ view: "session", selection, tab: inDiff ? "request" : view, requestView: inDiff ? "diff" : "anatomy" });
}

/** The pane to show a turn in. The overview is about none, so it gives way to one that is. */
export function paneForTurn(): PaneId {
  const { tab, app } = useStore.getState();
  return tab !== "overview"
    ? tab
    : app?.file?.cannotShow && !app.file.watched?.includes("assembly")
      ? "transcript"
      : "context";
}

export function selectEntry({ id: rootId, kind }: Pick<TimelineEntry, "id" | "kind">): void {
  const { tab } = useStore.getState();
  const ofOther =
    tab === "protocol" ? tab : kind === "compaction" ? "compaction" : kind === "import" ? "transcript" : "step";
  update({ selection: { rootId }, tab: kind === "turn" ? paneForTurn() : ofOther });
}

/** What the user last asked for, until it has ended. */
let unanswered: { asked: string } | undefined;

/** Does something for the user and shows the error if it fails. Resolves with whether it worked. */
export async function reporting(work: () => Promise<unknown>): Promise<boolean> {
  update({ error: undefined });
  try {
    await work();
    return true;
  } catch (error) {
    update({ error: messageOf(error) });
    return false;
  } finally {
    refresh();
  }
}

/** The same, for one call. */
export function attempt<M extends Method>(method: M, request: Request<M>): Promise<boolean> {
  unanswered = undefined;
  return reporting(() => call(method, request));
}

/** The same, with nobody waiting for it. Asking for the very same thing again, before it has ended, does nothing. */
export function act<M extends Method>(method: M, request: Request<M>): void {
  const asked = JSON.stringify([method, request]);
  if (asked === unanswered?.asked) return;
  const attempted = attempt(method, request);
  const own = (unanswered = { asked });
  void attempted.then(() => unanswered === own && (unanswered = undefined));
}
