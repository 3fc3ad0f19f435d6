import { shallow } from "zustand/shallow";
import { update, useStore } from "../store.ts";

type Place = Pick<ReturnType<typeof useStore.getState>, "view" | "tab" | "selection"> & { id?: string };

/**
 * Keeps what is on show where a page that crashed or was reloaded finds it again: in the history, since web storage
 * makes the page wait for the main process. A file opens on its messages.
 */
export function keepPlace(): void {
  let kept = (history.state ?? {}) as Place;
  useStore.subscribe(({ desk, view, tab, selection }, previous) => {
    if (!desk) return;
    const id = desk.current?.id;
    const { id: keptId, ...place } = kept;
    if (!previous.desk && keptId && keptId === id) return update(place);
    const next: Place = { id, view, tab, selection };
    if (!shallow(next, kept)) history.replaceState((kept = next), "");
    if (desk.file && id !== previous.desk?.current?.id)
      update({ view: "session", tab: desk.file.cannotShow ? "transcript" : tab });
  });
}
