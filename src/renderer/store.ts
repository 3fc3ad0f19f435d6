import { create } from "zustand";
import type { Finding } from "../lifecycle/analysis/findings/finding.ts";
import type { TimelineEntry } from "../lifecycle/analysis/views/timeline.ts";
import type { ViewLink } from "../lifecycle/domain/views/link.ts";
import type { TokenGroup } from "../lifecycle/domain/views/token-groups.ts";
import type { SessionStatus } from "../lifecycle/runtime/session/session.ts";
import type { DeskState } from "../preload/calls/sessions.ts";
import type { Method, Request } from "../preload/contract.ts";
import { call, coalesced, messageOf } from "./api.ts";
import { askAhead } from "./loading.ts";
import { NEWEST_ENTRIES } from "./timeline/newest.ts";

export type TabId =
  | "step"
  | "context"
  | "instructions"
  | "request"
  | "transcript"
  | "compaction"
  | "protocol"
  | "pins"
  | "findings"
  | "diff";

export type DialogState =
  | { kind: "settings" }
  | { kind: "plugin" }
  | { kind: "edit"; spanId: number }
  | { kind: "replay"; turn: number }
  | { kind: "preview"; draft: string }
  | { kind: "delete"; sessionId: string; title: string }
  | { kind: "export"; sessionId: string }
  | { kind: "browse" }
  | { kind: "try"; fileId: string; entry: TimelineEntry };

interface State {
  desk?: DeskState;
  /** Goes up whenever the main process has news, which makes every mounted query ask again. */
  revision: number;
  view: "session" | "compare" | "codex";
  /** The one selection that drives every pane. Without a `rootId` it follows the newest entry. */
  selection: Partial<Omit<ViewLink, "view">>;
  tab: TabId;
  requestView: "anatomy" | "diff";
  /** Where a link into another session leads, until that session is on show. */
  arriving?: { sessionId: string; place: ViewLink };
  /** Those of the session on show, for the badges. */
  findings: Finding[];
  /** Left out of the chart. The runtime's fixed share would dwarf a short conversation. */
  hiddenSources: TokenGroup[];
  dialog?: DialogState;
  error?: string;
}

export const useStore = create<State>(() => ({
  revision: 0,
  view: "session",
  selection: {},
  tab: "context",
  requestView: "anatomy",
  findings: [],
  hiddenSources: ["runtime"],
}));
export const update = (change: Partial<State>): void => useStore.setState(change);
export const showDialog = (dialog: DialogState): void => update({ dialog });
export const closeDialog = (): void => update({ dialog: undefined });

/** Follows a link: selects the entry, the step and the row, in the pane that shows them. */
export function show({ view, ...selection }: ViewLink): void {
  const inDiff = view === "request-diff";
  update({ view: "session", selection, tab: inDiff ? "request" : view, requestView: inDiff ? "diff" : "anatomy" });
}

export const refresh = coalesced(async () => {
  const desk = await call("desk", undefined);
  if (desk.current && !useStore.getState().desk)
    await askAhead("query", { sessionId: desk.current.id, name: "timeline", args: NEWEST_ENTRIES });
  useStore.setState((state) => ({ desk, revision: state.revision + 1, ...following(state, desk.current) }));
});

/** Moves the selection when the session changes or a step is held. */
function following({ desk, tab }: State, next: SessionStatus | undefined): Partial<State> {
  const previous = desk?.current;
  const { pause } = next ?? {};
  if (pause && (next?.id !== previous?.id || pause.spanId !== previous?.pause?.spanId)) {
    return { selection: { rootId: pause.rootId, spanId: pause.spanId }, tab: "step" };
  }
  if (next?.id === previous?.id) return {};
  return { selection: {}, tab: next?.replayOf ? "diff" : tab === "diff" ? "context" : tab };
}

/** Does something for the user and shows the error if it fails. Resolves with whether it worked. */
export async function attempt<M extends Method>(method: M, request: Request<M>): Promise<boolean> {
  update({ error: undefined });
  try {
    await call(method, request);
    return true;
  } catch (error) {
    update({ error: messageOf(error) });
    return false;
  } finally {
    refresh();
  }
}

export function act<M extends Method>(method: M, request: Request<M>): void {
  void attempt(method, request);
}
