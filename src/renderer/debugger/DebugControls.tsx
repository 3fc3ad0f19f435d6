import { CircleDot, OctagonX, Play, RedoDot } from "lucide-react";
import type { ReactElement } from "react";
import { PAUSABLE_STEPS, type Breakpoint } from "../../lifecycle/domain/settings/choices.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { useCommands } from "../commands/commands.ts";
import "./debugger.css";
import { IconButton } from "../common/buttons.tsx";
import { act, useStore } from "../store.ts";

const BREAKPOINTS: Breakpoint[] = [...PAUSABLE_STEPS, "error"];
const nameOf = (breakpoint: Breakpoint): string => (breakpoint === "error" ? "any step that fails" : breakpoint);

function toggle(breakpoint: Breakpoint): void {
  const { app } = useStore.getState();
  if (!app) return;
  const others = app.breakpoints.filter((each) => each !== breakpoint);
  const breakpoints = others.length === app.breakpoints.length ? [...others, breakpoint] : others;
  useStore.setState({ app: { ...app, breakpoints } });
  act("setBreakpoints", { breakpoints });
}

export function DebugControls({ status: { id: sessionId, pause } }: { status: SessionStatus }): ReactElement {
  const breakpoints = useStore((state) => state.app?.breakpoints) ?? [];
  useCommands(
    BREAKPOINTS.map((breakpoint) => ({
      group: "Breakpoints",
      label: `Turn ${breakpoints.includes(breakpoint) ? "off" : "on"}: ${nameOf(breakpoint)}`,
      run: () => toggle(breakpoint),
    })),
  );
  const resume = (how: "continue" | "step"): void => pause && act("resume", { sessionId, how, spanId: pause.spanId });

  return (
    <>
      <button
        type="button"
        className="breakpoints-button"
        aria-label="Breakpoints"
        title="Breakpoints"
        popoverTarget="breakpoints"
      >
        <CircleDot size={13} /> <span className="word">Breakpoints</span>
        {breakpoints.length > 0 && <span className="badge tone-error">{breakpoints.length}</span>}
      </button>
      <fieldset id="breakpoints" popover="auto" aria-label="Breakpoints">
        <span className="muted">Pause after a step has run</span>
        {BREAKPOINTS.map((breakpoint) => (
          <label key={breakpoint}>
            <input type="checkbox" checked={breakpoints.includes(breakpoint)} onChange={() => toggle(breakpoint)} />
            {nameOf(breakpoint)}
          </label>
        ))}
      </fieldset>
      <IconButton icon={Play} label="Continue" keys={["F8", "F5"]} disabled={!pause} run={() => resume("continue")} />
      <IconButton icon={RedoDot} label="Step" repeats keys={["F10"]} disabled={!pause} run={() => resume("step")} />
      <IconButton
        icon={OctagonX}
        label="Abort"
        keys={["Shift+F5"]}
        disabled={!pause}
        run={() => act("stop", { sessionId })}
      />
    </>
  );
}
