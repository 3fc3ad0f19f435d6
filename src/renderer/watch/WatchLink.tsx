import { useEffect, type ReactElement } from "react";
import { WATCH } from "../../lifecycle/app/state.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import type { Command } from "../commands/commands.ts";
import { useLive } from "../queries.ts";
import { ViewButton } from "../shell/ViewButton.tsx";
import { act, update, useStore } from "../store.ts";

export const WATCH_OPENCLAW: Command = {
  label: "Watch OpenClaw",
  run() {
    update({ view: "watch" });
    act("startWatching", {});
  },
};

/** The sidebar's way to the view. */
export function WatchLink(): ReactElement {
  const shown = useStore((state) => state.view === "watch");
  const { isOn, unseenErrors = 0 } = useLive(WATCH, "watchSummary", undefined).data ?? {};
  useEffect(() => {
    if (shown && unseenErrors > 0) act("markWatchSeen", undefined);
  }, [shown, unseenErrors]);
  return (
    <ViewButton view="watch" {...WATCH_OPENCLAW}>
      {unseenErrors > 0 ? (
        <span className="badge tone-error">{plural(unseenErrors, "error")}</span>
      ) : (
        isOn && <span className="badge tone-present">on</span>
      )}
    </ViewButton>
  );
}
