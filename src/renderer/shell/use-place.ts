import { useEffect } from "react";
import { update, useStore } from "../store.ts";

const KEY = "place";

type Place = Pick<ReturnType<typeof useStore.getState>, "view" | "tab" | "selection"> & { id?: string };

/** Keeps what is on show where a page that crashed or was reloaded finds it again. A file opens on its messages. */
export function usePlace(): void {
  useEffect(
    () =>
      useStore.subscribe(({ desk, view, tab, selection }, previous) => {
        const id = desk?.current?.id;
        const saved = previous.desk ? undefined : (JSON.parse(sessionStorage.getItem(KEY) ?? "{}") as Place);
        if (saved?.id && saved.id === id)
          return update({ view: saved.view, tab: saved.tab, selection: saved.selection });
        if (desk) sessionStorage.setItem(KEY, JSON.stringify({ id, view, tab, selection } satisfies Place));
        if (desk?.file?.cannotShow && id !== previous.desk?.current?.id) update({ view: "session", tab: "transcript" });
        else if (desk?.file && id !== previous.desk?.current?.id) update({ view: "session" });
      }),
    [],
  );
}
