import { useState, type ReactElement } from "react";
import type { ExportReport } from "../../lifecycle/app/commands/export.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { call, isServed } from "../api.ts";
import { Field, Segments } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";
import { act, closeDialog } from "../store.ts";

const TITLE = "Export as OpenTelemetry traces";
const TARGETS = ["To a collector", "To a file"] as const;

export function TracesDialog({ sessionId }: { sessionId: string }): ReactElement {
  const [target, setTarget] = useState<(typeof TARGETS)[number]>(TARGETS[0]);
  const [address, setAddress] = useState("http://localhost:4318");
  const [content, setContent] = useState(false);
  const [report, setReport] = useState<ExportReport>();
  const toFile = target === "To a file";

  async function run(): Promise<void> {
    const done = await call("exportTraces", { sessionId, content, address: toFile ? undefined : address.trim() });
    if (!done) throw new Error("Nothing was saved.");
    setReport(done);
  }

  function abort(): void {
    act("cancelExport", undefined);
    closeDialog();
  }

  if (report)
    return (
      <Modal key="done" title={TITLE}>
        <p>
          Exported {plural(report.traces, "trace")} of {plural(report.spans, "span")} in all, to{" "}
          {toFile && isServed ? "your downloads" : report.to}. To find them, search for:
        </p>
        <pre>gen_ai.conversation.id={report.conversationId}</pre>
        {report.warnings.map((warning) => (
          <p key={warning} className="muted">
            {warning}
          </p>
        ))}
      </Modal>
    );
  return (
    <Modal
      title={TITLE}
      confirm={{ label: toFile ? "Save…" : "Send", run, abort }}
      onClose={() => undefined}
      onDismiss={closeDialog}
    >
      <p className="muted">One trace for each turn: model calls and usage, engine steps, compactions and findings.</p>
      <Segments label="Where to" value={target} options={TARGETS} onChange={setTarget} />
      {!toFile && (
        <Field label="OTLP/HTTP address">
          <input value={address} onChange={(event) => setAddress(event.target.value)} />
        </Field>
      )}
      <Field label="Include the conversation's text" help="Prompts, replies, tool calls, summaries and error messages.">
        <input type="checkbox" checked={content} onChange={(event) => setContent(event.target.checked)} />
      </Field>
    </Modal>
  );
}
