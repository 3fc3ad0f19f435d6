import { useEffect, useRef, type ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { Button } from "../common/buttons.tsx";
import { act, showDialog } from "../store.ts";
import { PluginProblem } from "./PluginProblem.tsx";

/** What the debugger wants the author to know: a held step, a broken plugin, a saved source, an inspector to attach to. */
export function DebugBanner({ status, entries }: { status: SessionStatus; entries: TimelineEntry[] }): ReactElement {
  const { id: sessionId, pause, plugins } = status;
  const turn = entries.findLast(({ kind }) => kind === "turn")?.turn;
  const stale = plugins.some((plugin) => plugin.stale);
  const broken = plugins.filter(({ problem }) => problem);
  const last = entries.at(-1);
  const reloaded = last?.kind === "load-plugin" && last.status === "completed" && broken.length === 0;
  const shownOn = useRef(last?.id);
  useEffect(() => {
    // Whatever the window said of the old code no longer holds.
    if (reloaded && last.id !== shownOn.current) act("dismissProblem", undefined);
  }, [reloaded, last?.id]);

  return (
    <>
      {pause && (
        <output className="notice bar">
          <span className="grow">
            <strong>Paused after {pause.kind}.</strong> F8 continues, F10 steps, Shift+F5 aborts.
          </span>
          {pause.editable && (
            <Button label="Edit the assembly…" run={() => showDialog({ kind: "edit", spanId: pause.spanId })} />
          )}
        </output>
      )}
      {broken.map((plugin) => (
        <PluginProblem key={plugin.path} status={status} plugin={plugin} />
      ))}
      {turn && (stale || reloaded) && (
        <output className="notice info bar">
          <span className="grow">
            {stale ? "The plugin's source was saved. It reloads when this turn has ended." : "The plugin was reloaded."}
          </span>
          <Button
            label={`Replay turn ${turn} with the new code`}
            run={() => act("goOn", { sessionId, at: turn, change: {}, prompt: "" })}
          />
        </output>
      )}
      {plugins.map(
        ({ id, inspectorUrl }) =>
          inspectorUrl && (
            <output key={id} className="notice info">
              {id} runs under Node's inspector at <code>{inspectorUrl}</code>. Its time limits are off.
            </output>
          ),
      )}
    </>
  );
}
