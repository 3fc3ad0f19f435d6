import { ChevronRight } from "lucide-react";
import { useEffect, type ReactElement } from "react";
import { WATCH } from "../../lifecycle/app/state.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import type { Command } from "../commands/commands.ts";
import { Button } from "../common/buttons.tsx";
import { useLive } from "../queries.ts";
import { act, update, useStore } from "../store.ts";

export const WATCH_OPENCLAW: Command = {
  label: "Watch OpenClaw",
  run() {
    update({ view: "watch" });
    act("startWatching", undefined);
  },
};

/** The sidebar's way to the view. It also follows a notification that was clicked. */
export function WatchLink(): ReactElement {
  const shown = useStore((state) => state.view === "watch");
  const { isOn, unseenErrors = 0, arrival } = useLive(WATCH, "watchSummary", undefined).data ?? {};
  useEffect(() => {
    if (arrival) update({ view: "session", arriving: arrival });
    if (arrival || (shown && unseenErrors > 0)) act("markWatchSeen", undefined);
  }, [arrival, shown, unseenErrors]);
  return (
    <nav className="sessions view-link" aria-label="Watch">
      <Button {...WATCH_OPENCLAW} aria-label={WATCH_OPENCLAW.label} className="line session" aria-current={shown}>
        <span className="grow clip">Watch OpenClaw</span>
        {unseenErrors > 0 ? (
          <span className="badge tone-error">{plural(unseenErrors, "error")}</span>
        ) : (
          isOn && <span className="badge tone-present">on</span>
        )}
        <ChevronRight size={15} />
      </Button>
    </nav>
  );
}
