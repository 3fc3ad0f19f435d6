import { QueryObserver } from "@tanstack/react-query";
import type { ApplicationState } from "../lifecycle/app/state.ts";
import type { SessionStatus } from "../lifecycle/runtime/session/session.ts";
import { APPLICATION, noteChange, queryClient, queryOf, refresh, type Answer } from "./query-client.ts";
import { update, useStore, type State } from "./store.ts";
import { NEWEST_ENTRIES } from "./timeline/newest.ts";

/** Long enough for the page to be drawn. */
const KEPT_AHEAD_MS = 2000;

const stateQuery = queryOf(APPLICATION, "state", undefined);

/** The first state comes together with its conversation, which spares drawing the page twice. */
async function askForState(): Promise<Answer<ApplicationState>> {
  const answer = await stateQuery.queryFn();
  const sessionId = "value" in answer.reply ? answer.reply.value.current?.id : undefined;
  if (sessionId !== undefined && !useStore.getState().app) {
    const timeline = queryOf(sessionId, "query", { sessionId, name: "timeline", args: NEWEST_ENTRIES });
    await queryClient.query({ ...timeline, gcTime: KEPT_AHEAD_MS });
  }
  return answer;
}

/** Keeps the store's copy of the application's state, and every query, up to date with the main process. */
export function followApplication(): void {
  new QueryObserver(queryClient, {
    queryKey: stateQuery.queryKey,
    queryFn: askForState,
    notifyOnChangeProps: ["data"],
  }).subscribe(({ data }) => {
    if (!data) return;
    if ("error" in data.reply) return update({ error: data.reply.error });
    const app = data.reply.value;
    useStore.setState((state) => ({ app, ...following(state, app.current) }));
  });
  window.turnscope.onChanged((notices) => {
    refresh();
    notices.forEach(noteChange);
  });
}

/** Moves the selection when the session changes or a step is held. */
function following({ app }: State, next: SessionStatus | undefined): Partial<State> {
  const previous = app?.current;
  const { pause } = next ?? {};
  if (pause && (next?.id !== previous?.id || pause.spanId !== previous?.pause?.spanId)) {
    return { selection: { rootId: pause.rootId, spanId: pause.spanId }, tab: "step" };
  }
  if (next?.id === previous?.id) return {};
  return { selection: {}, tab: next?.replayOf ? "diff" : "overview" };
}
