import { GitCompareArrows, House, Settings, Waypoints } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";
import type { ShownFile } from "../../lifecycle/analysis/worker/open-files.ts";
import { PROJECTION_MODES } from "../../lifecycle/domain/projection/modes.ts";
import { HOST_CHOICES, isOffline, RUNTIMES } from "../../lifecycle/domain/settings/choices.ts";
import { modelLabel } from "../../lifecycle/domain/settings/model-label.ts";
import { harnessIdFor } from "../../lifecycle/domain/settings/selection.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { useEngines } from "../common/engines.ts";
import { Select } from "../common/fields.tsx";
import { meaningOf } from "../common/terms.ts";
import { DebugControls } from "../debugger/DebugControls.tsx";
import { prepareComparison } from "../evaluate/form.ts";
import { FileControls } from "../files/FileControls.tsx";
import { Finders } from "../palette/Finders.tsx";
import { act, showDialog, update, useStore } from "../store.ts";

const LOAD_PLUGIN = "Load a plugin…";
const nameWithVersion = (runtime: string, version: string): string =>
  runtime === "auto" ? `auto: codex ${version}` : `codex ${version}`;
const openSettings = (): void => showDialog({ kind: "settings" });

/** It names a session or a file only while that is on show. */
export function Toolbar({ status, file }: { status?: SessionStatus; file?: ShownFile }): ReactElement {
  const isShown = useStore((state) => state.view === "session");
  const sessionId = isShown ? (file ?? status)?.id : undefined;
  return (
    <header className="toolbar bar">
      <IconButton icon={House} label="Start page" run={() => update({ view: "start" })} />
      {isShown && (file ? <FileControls file={file} /> : status && <SessionControls key={status.id} status={status} />)}
      <span className="toolbar-end">
        <Finders />
        <IconButton icon={GitCompareArrows} label="Compare" run={prepareComparison} />
        <IconButton
          icon={Waypoints}
          label="Export as OpenTelemetry traces…"
          disabled={sessionId === undefined}
          run={() => sessionId && showDialog({ kind: "traces", sessionId })}
        />
        <IconButton icon={Settings} label="Settings" disabled={!status || file !== undefined} run={openSettings} />
      </span>
    </header>
  );
}

function Choice<Value extends string>(select: ComponentProps<typeof Select<Value>>): ReactElement {
  return (
    <span className="choice">
      <span title={meaningOf(select.label)}>{select.label}</span>
      <Select {...select} />
    </span>
  );
}

function modelHint({ setup, supervised }: SessionStatus): string {
  if (supervised) return "Codex chose this model.";
  return isOffline(setup.modelSource)
    ? "A deterministic stand-in on this machine. Click to use a real model."
    : "Click to change it.";
}

function SessionControls({ status }: { status: SessionStatus }): ReactElement {
  const { id: sessionId, setup } = status;
  const engines = useEngines();
  const locked = status.supervised !== undefined;
  const onCodex = harnessIdFor(setup) === "codex" ? status.codexVersion : undefined;
  const chooseEngine = (engine: string): void =>
    engine === LOAD_PLUGIN ? showDialog({ kind: "plugin" }) : act("submit", { sessionId, text: `/engine ${engine}` });

  return (
    <>
      <Choice
        label="Engine"
        value={setup.engine}
        options={[...engines.options, LOAD_PLUGIN]}
        nameOf={engines.nameOf}
        onChange={chooseEngine}
      />
      <Choice
        label="Host"
        value={setup.host}
        options={HOST_CHOICES}
        nameOf={(host) => (host === "auto" && host === setup.host ? `auto: ${status.host}` : host)}
        onChange={(host) => act("configure", { sessionId, change: { host } })}
      />
      <Choice
        label="Projection"
        value={setup.projection}
        disabled={locked}
        options={["auto", ...PROJECTION_MODES]}
        onChange={(projection) => act("configure", { sessionId, change: { projection } })}
      />
      <Choice
        label="Runtime"
        value={setup.runtime}
        disabled={locked}
        options={RUNTIMES}
        nameOf={(runtime) => (runtime === setup.runtime && onCodex ? nameWithVersion(runtime, onCodex) : runtime)}
        onChange={(runtime) => act("configure", { sessionId, change: { runtime } })}
      />
      <Button
        label={modelLabel(setup)}
        className={isOffline(setup.modelSource) ? "model offline" : "model"}
        title={`${modelLabel(setup)}. ${modelHint(status)}`}
        disabled={locked}
        run={openSettings}
      >
        <span className="clip">{modelLabel(setup)}</span>
      </Button>
      <span className="divider" />
      <DebugControls status={status} />
    </>
  );
}
