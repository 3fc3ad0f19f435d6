import { useEffect, type ReactElement } from "react";
import { WATCH } from "../../lifecycle/app/state.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import type { Command } from "../commands/commands.ts";
import { useLive } from "../queries.ts";
import { ViewButton } from "../shell/ViewButton.tsx";
import { act, update, useStore } from "../store.ts";
export const SHOW_HOME: Command = { label: "My OpenClaw", run: () => update({ view: "home" }) };

/** The sidebar's way to the view. */
export function HomeLink(): ReactElement {
  const shown = useStore((state) => state.view === "home");
  const { isOn, unseenErrors = 0 } = useLive(WATCH, "watchSummary", undefined).data ?? {};
  useEffect(() => {
    if (shown && unseenErrors > 0) act("markWatchSeen", undefined);
  }, [shown, unseenErrors]);
  return (
    <ViewButton view="home" label={SHOW_HOME.label}>
      {unseenErrors > 0 ? (
        <span className="badge tone-error">{plural(unseenErrors, "error")}</span>
      ) : (
        isOn && <span className="badge tone-present">live</span>
      )}
    </ViewButton>
  );
}
