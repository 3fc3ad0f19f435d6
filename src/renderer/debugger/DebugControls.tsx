import { CircleDot, OctagonX, Play, RedoDot } from "lucide-react";
import { useEffect, type ReactElement } from "react";
import { PAUSABLE_STEPS, type Breakpoint } from "../../lifecycle/domain/settings/choices.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { IconButton } from "../common/fields.tsx";
import { act, useStore } from "../store.ts";
import "./debugger.css";

const COMMANDS = [
  {
    label: "Continue",
    icon: Play,
    keys: ["F8", "F5"],
    run: (sessionId: string) => act("resume", { sessionId, how: "continue" }),
  },
  {
    label: "Step",
    icon: RedoDot,
    keys: ["F10"],
    run: (sessionId: string) => act("resume", { sessionId, how: "step" }),
  },
  { label: "Abort", icon: OctagonX, keys: ["Shift+F5"], run: (sessionId: string) => act("stop", { sessionId }) },
];

function toggle(breakpoint: Breakpoint): void {
  const { desk } = useStore.getState();
  if (!desk) return;
  const others = desk.breakpoints.filter((each) => each !== breakpoint);
  const breakpoints = others.length === desk.breakpoints.length ? [...others, breakpoint] : others;
  useStore.setState({ desk: { ...desk, breakpoints } });
  act("setBreakpoints", { breakpoints });
}

export function DebugControls({ status: { id: sessionId, pause } }: { status: SessionStatus }): ReactElement {
  const breakpoints = useStore((state) => state.desk?.breakpoints) ?? [];
  const paused = pause !== undefined;
  useEffect(() => {
    const onKeyDown = ({ key, shiftKey }: KeyboardEvent): void => {
      if (paused) COMMANDS.find(({ keys }) => keys.includes(shiftKey ? `Shift+${key}` : key))?.run(sessionId);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [sessionId, paused]);

  return (
    <>
      <button type="button" className="breakpoints-button" popoverTarget="breakpoints">
        <CircleDot size={13} /> Breakpoints
        {breakpoints.length > 0 && <span className="badge tone-error">{breakpoints.length}</span>}
      </button>
      <fieldset id="breakpoints" popover="auto" aria-label="Breakpoints">
        <span className="muted">Pause after a step has run</span>
        {[...PAUSABLE_STEPS, "error" as const].map((breakpoint) => (
          <label key={breakpoint}>
            <input type="checkbox" checked={breakpoints.includes(breakpoint)} onChange={() => toggle(breakpoint)} />
            {breakpoint === "error" ? "any step that fails" : breakpoint}
          </label>
        ))}
      </fieldset>
      {COMMANDS.map(({ label, icon, keys, run }) => (
        <IconButton
          key={label}
          icon={icon}
          label={label}
          keys={keys.join(" or ")}
          disabled={!paused}
          onClick={() => run(sessionId)}
        />
      ))}
    </>
  );
}
