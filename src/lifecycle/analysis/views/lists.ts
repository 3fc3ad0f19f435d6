import { fullTextOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { isEncrypted, itemRole, itemText } from "../../domain/requests/items.ts";
import type { ListName } from "../../domain/views/list-names.ts";
import { MAP_SOURCES } from "../../domain/views/token-groups.ts";
import { formatDuration } from "../../support/basics.ts";
import { lazyConcat, lazyMap } from "../../support/lazy-list.ts";
import { auditAt } from "../compactions/audits.ts";
import { contextEntries } from "../context/context-entries.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { storedBodyOf } from "../conversation/steps.ts";
import { contextOf } from "../held/evidence.ts";
import { INSTRUCTION_SOURCES, instructionsOf, type InstructionView } from "../requests/instructions.ts";
import { labelOf, partsOf } from "../requests/parts.ts";
import { segmentsOf, type Segment } from "../requests/segments.ts";
import { messagesIn } from "./steps.ts";

export interface Row {
  role: string;
  text: string;
  raw: unknown;
  /** One word that the window colours: a fate, a delivery, a source or a log level. */
  mark?: string;
  markLabel?: string;
  note?: string;
  /** For an audit: what is left of the text, where it was cut. */
  textAfter?: string;
  uncounted?: boolean;
  /** The provider counts more of it than can be read. */
  encrypted?: boolean;
  /** In a request of which only a part was sent, whether this is in that part. */
  onWire?: boolean;
}

const messageRow = (message: AgentMessage): Row => ({
  role: message.role,
  text: fullTextOf(message) || (typeof message.errorMessage === "string" ? message.errorMessage : ""),
  note: message.toolName,
  raw: message,
});

const DELIVERIES: Record<InstructionView["delivery"], string> = {
  delivered: "reached the model",
  missing: "did not reach the model",
  unknown: "no request to check",
  replaced: "still there, replaced",
  withdrawn: "still there, withdrawn",
};

function payloadRows(conversation: Conversation, id: number, side: "input" | "output"): Row[] {
  return lazyMap((messagesIn(conversation.find(id)?.step[side]) ?? []) as AgentMessage[], messageRow);
}

type List = (conversation: Conversation, id: number) => Row[];

const ofEntry =
  (rowsOf: (entry: Entry) => Row[]): List =>
  (conversation, id) => {
    const entry = conversation.entry(id);
    return entry ? rowsOf(entry) : [];
  };

/** Every list that the window pages through. `id` is that of the entry or span that the list belongs to. */
export const LISTS: Record<ListName, List> = {
  context: ofEntry((entry) =>
    contextEntries(entry).map(({ fate, item, after = item, inThread, lostInProjection }) => ({
      ...after,
      mark: inThread ? "still-sent" : fate,
      markLabel: inThread ? "still sent" : undefined,
      note: inThread ? "by Codex's thread" : lostInProjection && `${lostInProjection} by the projection`,
    })),
  ),

  projected: ofEntry((entry) => {
    const { items = [], promptText } = entry.projection ?? {};
    // Of a gateway's turn, the rollout has what Codex was sent.
    const sent = !entry.conversation.has("host") && entry.last("model-turn")?.input.promptText;
    const text = entry.prepared?.promptText ?? promptText ?? (sent || undefined);
    const injected = items.map((item): Row => ({
      role: itemRole(item),
      text: itemText(item),
      note: "thread item",
      raw: item,
    }));
    return text === undefined ? injected : [...injected, { role: "prompt", text, raw: text }];
  }),

  instructions: ofEntry((entry) =>
    instructionsOf(entry).map((part) => ({
      role: INSTRUCTION_SOURCES[part.source],
      text: part.text,
      mark: part.delivery,
      markLabel: DELIVERIES[part.delivery],
      raw: part,
    })),
  ),

  request(conversation, id) {
    const { entry, step: span } = conversation.find(id, "request") ?? {};
    const { purpose, wire } = span?.input ?? {};
    const body = storedBodyOf(span);
    if (!entry || !span || !body) return [];
    const sent = wire && new Set(body.input.slice(body.input.length - wire.sentItems));
    const rowOf = ({ role, text, item }: Segment): Row => ({
      role,
      text,
      raw: item ?? (role === "tools" ? body.tools : text),
      encrypted: item && isEncrypted(item),
      // Every field but the input is always sent whole.
      onWire: sent && (!item || sent.has(item)),
    });
    const parts = partsOf(entry, span);
    if (!parts || purpose !== "turn") return (parts ?? segmentsOf(body)).map(rowOf);

    const previous = conversation.turn((span.turn ?? 0) - 1);
    const known = Map.groupBy((previous && partsOf(previous)) ?? [], ({ role, text }) => `${role} ${text}`);
    return parts.map((part) => ({
      ...rowOf(part),
      mark: part.source,
      markLabel: labelOf(part),
      note: known.size === 0 || known.get(`${part.role} ${part.text}`)?.pop() ? undefined : "new",
    }));
  },

  held: ofEntry((entry) =>
    lazyMap((entry.is("turn") && contextOf(entry)?.parts) || [], ({ part, isInDoubt }) => {
      const { role, text, encrypted, source, layer = source } = part;
      return {
        role,
        text,
        raw: text,
        encrypted,
        mark: isInDoubt ? "unknown" : layer,
        markLabel: MAP_SOURCES[isInDoubt ? "doubtful" : source],
      };
    }),
  ),

  transcript: ofEntry((entry) =>
    lazyConcat(
      lazyMap(entry.history, messageRow),
      lazyMap(entry.said, (message) => ({
        ...messageRow(message),
        mark: "added",
        markLabel: "this turn",
      })),
    ),
  ),

  audit: (conversation, id) =>
    lazyMap(auditAt(conversation, id), ({ fate, item, after }) => ({
      role: item.kind === "conversation" ? item.role : item.kind,
      text: item.text,
      textAfter: fate === "truncated" ? after?.text : undefined,
      mark: fate,
      encrypted: item.encrypted,
      raw: fate === "truncated" ? { before: item.raw, after: after?.raw } : item.raw,
    })),

  protocol: ofEntry((entry) =>
    entry.steps("frame").map((span) => {
      const { direction, method, body, durationMs, failed } = span.input;
      const text = typeof body === "string" ? body : JSON.stringify(body);
      const note = durationMs === undefined ? undefined : `response, ${formatDuration(durationMs)}`;
      return { role: method ?? "", text, mark: failed ? "error" : direction, note, raw: body, uncounted: true };
    }),
  ),

  logs: (conversation, id) =>
    (conversation.find(id)?.entry.under({ id }, "log") ?? []).map((span) => {
      const entry = span.input;
      const note = span.background ? "background" : undefined;
      return {
        role: entry.source ?? "host",
        text: entry.message,
        mark: entry.level,
        note,
        raw: entry,
        uncounted: true,
      };
    }),

  "input-messages": (conversation, id) => payloadRows(conversation, id, "input"),
  "output-messages": (conversation, id) => payloadRows(conversation, id, "output"),
};
