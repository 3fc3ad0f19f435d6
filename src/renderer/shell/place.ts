import { update, useStore } from "../store.ts";

type ViewLink = Pick<ReturnType<typeof useStore.getState>, "view" | "tab" | "selection"> & { id?: string };

/**
 * Keeps what is on show where a page that crashed or was reloaded finds it again: in its address, since web storage
 * makes the page wait for the main process.
 */
export function keepPlace(): void {
  const { id: keptId, ...kept } = JSON.parse(decodeURIComponent(location.hash.slice(1)) || "{}") as ViewLink;
  useStore.subscribe(({ app, view, tab, selection }, previous) => {
    if (!app) return;
    const id = app.current?.id;
    if (!previous.app && keptId && keptId === id) return update(kept);
    const hash = `#${encodeURIComponent(JSON.stringify({ id, view, tab, selection } satisfies ViewLink))}`;
    if (hash !== location.hash) history.replaceState(null, "", hash);
    const isNew = id !== previous.app?.current?.id;
    if (isNew && (app.file || view === "start")) update({ view: "session" });
  });
}
