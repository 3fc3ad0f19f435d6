import { update, useStore } from "../store.ts";

type ViewLink = Pick<ReturnType<typeof useStore.getState>, "view" | "tab" | "selection"> & { id?: string };

/**
 * Keeps what is on show where a page that crashed or was reloaded finds it again: in its address, since web storage
 * makes the page wait for the main process. A file opens on its messages.
 */
export function keepPlace(): void {
  const { id: keptId, ...kept } = JSON.parse(decodeURIComponent(location.hash.slice(1)) || "{}") as ViewLink;
  useStore.subscribe(({ desk, view, tab, selection }, previous) => {
    if (!desk) return;
    const id = desk.current?.id;
    if (!previous.desk && keptId && keptId === id) return update(kept);
    const hash = `#${encodeURIComponent(JSON.stringify({ id, view, tab, selection } satisfies ViewLink))}`;
    if (hash !== location.hash) history.replaceState(null, "", hash);
    if (desk.file && id !== previous.desk?.current?.id)
      update({ view: "session", tab: desk.file.cannotShow ? "transcript" : tab });
  });
}
