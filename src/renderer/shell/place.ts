import { update, useStore } from "../store.ts";

const KEY = "place";

type Place = Pick<ReturnType<typeof useStore.getState>, "view" | "tab" | "selection"> & { id?: string };

/** Keeps what is on show where a page that crashed or was reloaded finds it again. A file opens on its messages. */
export function keepPlace(): void {
  const { id: savedId, ...saved } = JSON.parse(sessionStorage.getItem(KEY) ?? "{}") as Place;
  useStore.subscribe(({ desk, view, tab, selection }, previous) => {
    if (!desk) return;
    const id = desk.current?.id;
    if (!previous.desk && savedId && savedId === id) return update(saved);
    sessionStorage.setItem(KEY, JSON.stringify({ id, view, tab, selection } satisfies Place));
    if (desk.file && id !== previous.desk?.current?.id)
      update({ view: "session", tab: desk.file.cannotShow ? "transcript" : tab });
  });
}
