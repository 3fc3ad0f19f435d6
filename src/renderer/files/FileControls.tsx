import { GitBranch, Link2, Share, Unlink2 } from "lucide-react";
import type { ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import type { ShownFile } from "../../lifecycle/analysis/worker/open-files.ts";
import { partnersOf } from "../../lifecycle/formats/index/status.ts";
import { formatCount, plural, formatTime } from "../../lifecycle/support/basics.ts";
import { choosePath } from "../api.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { Select } from "../common/fields.tsx";
import { ErrorNotice } from "../common/states.tsx";
import { act, showDialog } from "../store.ts";
import { nameOf } from "./paths.ts";
import { WeightOfFile } from "./Weight.tsx";

/** What the toolbar holds while a file is on show. */
export function FileControls({ file }: { file: ShownFile }): ReactElement {
  const { path, format, formatName, session, sessions, pairedWith, pairedTurns, progress } = file;
  const partner = format === "codex-rollout" ? "session" : "rollout";
  async function pair(): Promise<void> {
    const chosen = await choosePath({ title: "Pair a session with its Codex rollout", of: "file" });
    if (chosen) act("openFile", { path, session, pairedWith: chosen });
  }
  const names = new Map(
    sessions?.map(({ id, key, updatedAt, entryCount }) => [
      id,
      `${key || id} · ${formatTime(updatedAt)} · ${formatCount(entryCount)} entries`,
    ]),
  );
  return (
    <>
      <span className="badge tone-info">{formatName}</span>
      <strong className="clip file-name" title={path}>
        {nameOf(path)}
      </strong>
      {session !== undefined && (
        <span className="session-picker">
          <Select
            label="Session"
            value={session}
            options={[...names.keys()]}
            nameOf={(id) => names.get(id) ?? id}
            onChange={(id) => act("openFile", { path, session: id })}
          />
        </span>
      )}
      {progress === undefined ? (
        <span className="muted clip">
          {plural(file.messageCount, "message")}, {formatCount(file.contextMessageCount)} in its history
        </span>
      ) : (
        <>
          <progress aria-label="Reading the file" value={progress} />
          <Button label="Cancel" run={() => act("closeFile", { path })} />
        </>
      )}
      <IconButton
        icon={Share}
        label="Export the recording"
        run={() => showDialog({ kind: "export", sessionId: file.id })}
      />
      {pairedWith !== undefined && (
        <Button
          label="Unpair"
          title={`Paired with ${partnersOf(file).join(", ")}`}
          run={() => act("openFile", { path, session })}
        >
          <Unlink2 size={14} /> Unpair ({plural(pairedTurns ?? 0, "turn")} in both)
        </Button>
      )}
      {pairedWith === undefined && format !== "turnscope-recording" && format !== "openclaw-state" && (
        <Button label={`Pair with its ${partner}…`} run={() => void pair()}>
          <Link2 size={14} /> Pair with its {partner}…
        </Button>
      )}
    </>
  );
}

/** What stands in place of the composer: what the file cannot show, and the way to go on from it. */
export function FileBar({ file, entry }: { file: ShownFile; entry?: TimelineEntry }): ReactElement {
  const { format, problem, warnings, cannotShow, estimated, progress, weight } = file;
  return (
    <section className="file-bar" aria-label="About this file">
      {problem && <ErrorNotice>{problem}</ErrorNotice>}
      {warnings.length > 0 && (
        <details className="notice" open={warnings.length === 1}>
          <summary>{plural(warnings.length, "warning")} about this file</summary>
          <pre tabIndex={0}>{warnings.join("\n")}</pre>
        </details>
      )}
      {weight && progress === undefined && <WeightOfFile weight={weight} />}
      <div className="bar">
        <span className="grow muted">
          {progress === undefined
            ? "Read-only, and followed as it grows."
            : "This is the file's start; the rest is being read."}{" "}
          {cannotShow}{" "}
          {format === "openclaw-state" && !file.watched?.includes("request") && "My OpenClaw says how to record more. "}
          {estimated && "It is large, so tokens are estimated from sizes."}
        </span>
        <Button
          label="Go on from here…"
          className="primary"
          disabled={!entry}
          run={() => showDialog({ kind: "go-on", entry })}
        >
          <GitBranch size={14} /> Go on from here…
        </Button>
      </div>
    </section>
  );
}
