import { useState, type ReactElement } from "react";
import type { ChatLine } from "../../lifecycle/analysis/views/chat.ts";
import { Button } from "../common/buttons.tsx";
import { Prose } from "../common/Prose.tsx";
import { WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";

/** How each kind of line is marked. A plain final reply and the prompt's own images need no mark. */
const MARKS: Partial<Record<ChatLine["kind"], { label: string; tone?: string; title?: string }>> = {
  steer: { label: "steered", tone: "info", title: "You sent this while the turn ran" },
  message: { label: "sent", tone: "delivered", title: "The agent sent this with the message tool" },
  notification: { label: "notified", tone: "delivered" },
  media: { label: "media", tone: "delivered" },
  private: { label: "private", tone: "warn", title: "The agent wrote this, but the chat was not sent it" },
  allowed: { label: "allowed", tone: "delivered" },
  refused: { label: "refused", tone: "error" },
  question: { label: "asked" },
  "earlier-prompt": { label: "user", title: "From the history that this session goes on from" },
  "earlier-reply": { label: "agent", title: "From the history that this session goes on from" },
  answer: { label: "answered", tone: "info" },
};

/** What passed between the user and the agent during one entry. */
export function ChatLines({ sessionId, lines }: { sessionId: string; lines: ChatLine[] }): ReactElement[] {
  return lines.map(({ spanId, kind, text, imageCount }, index) => {
    const mark = MARKS[kind];
    const isUsers = kind === "steer" || kind === "answer" || kind === "earlier-prompt";
    return (
      <span key={`${spanId} ${index}`} className={isUsers ? "entry-text" : "entry-text muted"}>
        {mark && (
          <span className={mark.tone ? `badge tone-${mark.tone}` : "badge"} title={mark.title}>
            {mark.label}
          </span>
        )}{" "}
        {text}
        {Boolean(imageCount) && <Images sessionId={sessionId} spanId={spanId} />}
      </span>
    );
  });
}

/** Opens a turn to all that was said in it. */
export function WholeChat({ sessionId, rootId }: { sessionId: string; rootId: number }): ReactElement {
  const [isOpen, setOpen] = useState(false);
  return (
    <div className="whole-chat">
      <Button
        label={isOpen ? "Show less" : "Read in full"}
        className="link"
        aria-expanded={isOpen}
        run={() => setOpen(!isOpen)}
      />
      {isOpen && <WholeLines sessionId={sessionId} rootId={rootId} />}
    </div>
  );
}

function WholeLines({ sessionId, rootId }: { sessionId: string; rootId: number }): ReactElement {
  const loaded = useConversation(sessionId, "wholeChat", { rootId });
  return (
    <WhenReady loaded={loaded}>
      {(lines) =>
        lines.map(({ kind, text }, index) => (
          <div key={index}>
            <small>{kind === "prompt" ? "user" : (MARKS[kind]?.label ?? "assistant")}</small>
            <Prose>{text}</Prose>
          </div>
        ))
      }
    </WhenReady>
  );
}

function Images({ sessionId, spanId }: { sessionId: string; spanId: number }): ReactElement {
  const urls = useConversation(sessionId, "chatImages", { spanId }, { once: true }).data ?? [];
  return (
    <span className="entry-images">
      {urls.map((url, index) => (
        <img key={`${spanId} ${index}`} src={url} alt={`${index + 1} of ${urls.length} in this message`} />
      ))}
    </span>
  );
}
