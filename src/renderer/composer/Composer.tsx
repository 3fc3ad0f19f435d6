import { HeartPulse, Square } from "lucide-react";
import { useEffect, type KeyboardEvent, type ReactElement, type SyntheticEvent } from "react";
import type { QueueMode } from "../../lifecycle/domain/settings/choices.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { dropDraft, getDraft, useDraft } from "../common/drafts.ts";
import { act, attempt, showDialog, update } from "../store.ts";
import { AttachButton, Attachments, base64Of, isImage, withinLimit } from "./Attachments.tsx";
import { Requests } from "./Requests.tsx";
import { runCommand } from "./run-command.ts";
import { lookAhead } from "./run-command.ts";
import "./composer.css";
import { useKeptDraft } from "./use-kept-draft.ts";
import { Waiting } from "./Waiting.tsx";

const WHILE_BUSY: Record<QueueMode, string> = {
  steer: "Steer the running turn",
  followup: "Queue a message for a turn of its own",
  collect: "Queue a message; those that wait share the next turn",
};

export function Composer({ status }: { status: SessionStatus }): ReactElement {
  const { id: sessionId, queue, commands, requests, setup } = status;
  const questions = requests.find((request) => "questions" in request)?.questions;
  const isSecret = questions?.some((question) => question.isSecret);
  const [messageKey, secretKey, imagesKey] = [`message ${sessionId}`, `secret ${sessionId}`, `images ${sessionId}`];
  // A secret answer is a draft of its own, which is never stored and goes with its question.
  const textKey = isSecret ? secretKey : messageKey;
  useKeptDraft(sessionId, messageKey);
  useEffect(() => (isSecret ? () => dropDraft(secretKey) : undefined), [isSecret, secretKey]);
  const [draft, setDraft] = useDraft<string>(textKey, "");
  const [images, setImages] = useDraft<File[]>(imagesKey, []);
  const [running] = queue;
  const typed = /^\/([\w-]*)$/.exec(draft)?.[1]?.toLowerCase();
  const suggestions = typed === undefined ? [] : commands.filter(({ name }) => name.startsWith(typed));
  const hint = running === undefined ? "Send a message, or type / for commands" : WHILE_BUSY[setup.queueMode];
  const isEmpty = draft.trim() === "";
  const attach = (files: File[]): void => setImages([...images, ...files.filter(withinLimit)]);

  async function send(): Promise<void> {
    if (isEmpty) return;
    setDraft("");
    setImages([]);
    if (await submit(sessionId, draft, images)) return;
    // What was refused goes back into the box, unless something new is there.
    if (!getDraft(textKey)) setDraft(draft);
    if (!getDraft<File[]>(imagesKey)?.length) setImages(images);
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Enter also confirms a word in an input method, as for Japanese.
    if (event.nativeEvent.isComposing || event.shiftKey) return;
    if (event.key === "Escape" && running !== undefined) act("stop", { sessionId });
    else if (event.key === "Tab" && suggestions[0]) setDraft(`/${suggestions[0].name} `);
    else if (event.key === "Enter") void send();
    else return;
    event.preventDefault();
  }

  /** Any other file is left to the window, which opens it. */
  function takeImages(event: SyntheticEvent, { items, files }: DataTransfer): void {
    if (![...items].some(isImage)) return;
    event.preventDefault();
    if (files.length > 0) attach([...files].filter(isImage));
  }

  return (
    <section className="composer" aria-label="Composer">
      <Requests status={status} />
      {suggestions.map(({ name, description }) => (
        <div key={name} className="clip">
          <code>/{name}</code> <span className="muted">{description}</span>
        </div>
      ))}
      <Waiting status={status} />
      {images.length > 0 && <Attachments files={images} onChange={setImages} />}
      <div className="bar">
        <textarea
          className={isSecret ? "grow secret" : "grow"}
          aria-label="Message"
          placeholder={questions ? "Answer the question" : hint}
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => takeImages(event, event.clipboardData)}
          onDragOver={(event) => takeImages(event, event.dataTransfer)}
          onDrop={(event) => takeImages(event, event.dataTransfer)}
        />
        <AttachButton attach={attach} />
        <IconButton icon={HeartPulse} label="Run a heartbeat" run={() => runCommand(sessionId, "/heartbeat")} />
        <Button
          label="/compact"
          title={`Compact now (${setup.compaction})`}
          run={() => runCommand(sessionId, "/compact")}
        />
        <Button
          label="Preview"
          disabled={isEmpty || isSecret}
          title="See what the model would get, without sending it"
          run={() => showDialog({ kind: "go-on", draft })}
        />
        {running !== undefined && (
          <Button label="Stop" title="Stop (Esc)" run={() => act("stop", { sessionId })}>
            <Square size={11} /> Stop
          </Button>
        )}
        <Button label="Send" className="primary" disabled={isEmpty} run={() => void send()} />
      </div>
    </section>
  );
}

/** Resolves with whether the text was accepted. */
async function submit(sessionId: string, text: string, images: File[]): Promise<boolean> {
  lookAhead(text);
  try {
    const reads = images.map(async (image) => ({ name: image.name, base64: await base64Of(image) }));
    return await attempt("submit", { sessionId, text, attachments: await Promise.all(reads) });
  } catch {
    update({ error: "An image could not be read. Has it moved or changed since it was attached?" });
    return false;
  }
}
