import type { OpenRequest } from "../../lifecycle/app/state.ts";
import { partnersOf } from "../../lifecycle/formats/index/status.ts";
import { PANE_IDS } from "../inspector/pane-ids.ts";
import { update, useStore, VIEW_NAMES, type State } from "../store.ts";
// What is on show is kept in the page's address. There a reload, a crash and another tab find it again.

const inAddress = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

export function openRequestInAddress(): OpenRequest {
  const address = inAddress();
  const [path, session, pairedWith] = [
    address.get("file"),
    address.get("session") ?? undefined,
    address.getAll("pair"),
  ];
  return path ? { file: { path, session, ...(pairedWith.length > 0 && { pairedWith }) } } : { sessionId: session };
}

function addressOf({ app, view, tab, selection: { rootId, spanId } }: State): string {
  const { file, current } = app ?? {};
  const fields = {
    view,
    file: file?.path,
    session: file ? file.session : current?.id,
    pane: tab,
    entry: rootId,
    step: spanId,
  };
  const given = Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return `#${new URLSearchParams([...given, ...(file ? partnersOf(file) : []).map((path) => ["pair", path])])}`;
}

function placeIn(address: URLSearchParams): Partial<State> {
  const numberAt = (name: string): number | undefined => Number(address.get(name)) || undefined;
  return {
    view: VIEW_NAMES.find((name) => name === address.get("view")) ?? "session",
    tab: PANE_IDS.find((id) => id === address.get("pane")) ?? "overview",
    selection: { rootId: numberAt("entry"), spanId: numberAt("step") },
  };
}

export function keepPlace(): void {
  let kept = location.hash ? inAddress() : undefined;
  // Only the user changes it this way, by pasting another.
  addEventListener("hashchange", () => location.reload());
  useStore.subscribe((state, previous) => {
    const { app, view } = state;
    if (!app || (kept && app.isLaunching)) return;
    if (kept) {
      const place = placeIn(kept);
      kept = undefined;
      return update(place);
    }
    const hasLaunched = !app.isLaunching && previous.app?.isLaunching !== false;
    if (hasLaunched && view === "session" && !app.current && app.hasGateway && state.app !== previous.app)
      return update({ view: "home" });
    const address = addressOf(state);
    if (address !== location.hash) history.replaceState(null, "", address);
    const isNew = app.current?.id !== previous.app?.current?.id;
    if (isNew && (app.file || view === "start")) update({ view: "session" });
  });
}
