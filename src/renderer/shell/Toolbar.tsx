import { GitCompareArrows, House, Settings, Waypoints } from "lucide-react";
import type { ReactElement } from "react";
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
import { FileControls } from "../files/FileControls.tsx";
import { Finders } from "../palette/Finders.tsx";
import { act, showDialog, update, useStore } from "../store.ts";

const LOAD_PLUGIN = "Load a plugin…";
const nameWithVersion = (runtime: string, version: string): string =>
  runtime === "auto" ? `auto: codex ${version}` : `codex ${version}`;
const openSettings = (): void => showDialog({ kind: "settings" });

export function Toolbar({ status, file }: { status?: SessionStatus; file?: ShownFile }): ReactElement {
  const comparing = useStore((state) => state.view === "compare");
  const sessionId = (file ?? status)?.id;
  return (
    <header className="toolbar bar">
      <IconButton icon={House} label="Start page" run={() => update({ view: "start" })} />
      {file ? <FileControls file={file} /> : status && <SessionControls key={status.id} status={status} />}
      <span className="toolbar-end">
        <Finders />
        <IconButton
          icon={GitCompareArrows}
          label="Compare"
          aria-pressed={comparing}
          run={() => update({ view: comparing ? "session" : "compare" })}
        />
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

function SessionControls({ status }: { status: SessionStatus }): ReactElement {
  const { id: sessionId, setup } = status;
  const engines = useEngines();
  const locked = status.supervised !== undefined;
  const onCodex = harnessIdFor(setup) === "codex" ? status.codexVersion : undefined;
  const chooseEngine = (engine: string): void =>
    engine === LOAD_PLUGIN ? showDialog({ kind: "plugin" }) : act("submit", { sessionId, text: `/engine ${engine}` });
  const compact = (): void => {
    update({ view: "session", selection: {}, tab: "compaction" });
    act("submit", { sessionId, text: "/compact" });
  };

  return (
    <>
      <span className="caption" title={meaningOf("Engine")}>
        Engine
      </span>
      <Select
        label="Engine"
        value={setup.engine}
        options={[...engines.options, LOAD_PLUGIN]}
        nameOf={engines.nameOf}
        onChange={chooseEngine}
      />
      <span className="caption" title="Whose lifecycle the engine gets: OpenClaw's as measured, or the specification's">
        Host
      </span>
      <Select
        label="Host"
        value={setup.host}
        options={HOST_CHOICES}
        nameOf={(host) => (host === "auto" && host === setup.host ? `auto: ${status.host}` : host)}
        onChange={(host) => act("configure", { sessionId, change: { host } })}
      />
      <span className="caption" title={meaningOf("Projection")}>
        Projection
      </span>
      <Select
        label="Projection"
        value={setup.projection}
        disabled={locked}
        options={["auto", ...PROJECTION_MODES]}
        onChange={(projection) => act("configure", { sessionId, change: { projection } })}
      />
      <span className="caption" title={meaningOf("Runtime")}>
        Runtime
      </span>
      <Select
        label="Runtime"
        value={setup.runtime}
        disabled={locked}
        options={RUNTIMES}
        nameOf={(runtime) => (runtime === setup.runtime && onCodex ? nameWithVersion(runtime, onCodex) : runtime)}
        onChange={(runtime) => act("configure", { sessionId, change: { runtime } })}
      />
      {isOffline(setup.modelSource) ? (
        <Button
          label={modelLabel(setup)}
          className="offline"
          title="A deterministic stand-in on this machine. Click to use a real model."
          run={openSettings}
        />
      ) : (
        <Button
          label={modelLabel(setup)}
          className="clip"
          title={locked ? "Codex chose this model" : "Change the model"}
          disabled={locked}
          run={openSettings}
        />
      )}
      <span className="divider" />
      <DebugControls status={status} />
      <span className="divider" />
      <Button label="/compact" title={`Compact now (${setup.compaction})`} run={compact} />
    </>
  );
}
