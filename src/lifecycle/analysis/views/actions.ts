import type { LlmRequest, LlmResult } from "../../domain/engine/contract.ts";
import { imagesOf, textOf, type ImageBlock } from "../../domain/engine/messages.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import type { ContextSettings, TurnSetup } from "../../domain/settings/setup.ts";
import type { AssemblyEdit } from "../../domain/turn/assembly-edit.ts";
import { parseCommand } from "../../domain/turn/commands.ts";
import type { RecordedAnswers } from "../../domain/turn/outcome.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";

/** Something that the user did, with what it takes to do it again. */
export interface Action {
  /** As typed in the composer. */
  text: string;
  images?: ImageBlock[];
  /** The messages that joined the turn while it ran. */
  steered?: Pick<Action, "text" | "images">[];
  turn?: number;
  setup?: TurnSetup;
  /** Absent in older recordings. */
  settings?: ContextSettings;
  /** Of a change of settings, which the next action's own settings repeat. */
  changed?: string[];
  /** What the user changed in the assembly, at a breakpoint. */
  edit?: AssemblyEdit;
  script?: ScriptAction[];
  sentAt?: number;
  /** A turn that never got as far as the mirror has no outcome. */
  recorded: RecordedAnswers;
}

/** These act outside the conversation. */
const NOT_REPEATED = ["diagnostics", "codex"];

function editOf(entry: Entry): AssemblyEdit | undefined {
  const [edited, own] = [entry.last("edit")?.output, entry.last("assemble")?.output];
  if (!edited) return undefined;
  const { messages, systemPromptAddition, contextProjection } = edited;
  return {
    // Edited messages get a fingerprint of their own.
    ...(contextProjection?.fingerprint !== own?.contextProjection?.fingerprint && { messages }),
    ...(systemPromptAddition !== own?.systemPromptAddition && { systemPromptAddition }),
  };
}

function actionOf(entry: Entry): Action[] {
  const { root } = entry;
  if (root.kind === "command") {
    const { text, settings, changed } = root.input;
    const isRepeated = !root.error && !NOT_REPEATED.includes(parseCommand(text)?.name ?? "");
    return isRepeated ? [{ text, settings, changed, recorded: {} }] : [];
  }
  if (root.kind === "compaction") {
    const { instructions = "", setup, settings, delegated } = root.input;
    const native = entry.last("native-compaction")?.output;
    const summary = native?.details?.backend === "openclaw" ? (native.change?.summary ?? undefined) : undefined;
    return delegated ? [] : [{ text: `/compact ${instructions}`.trim(), setup, settings, recorded: { summary } }];
  }
  if (root.kind !== "turn") return [];
  const { prompt, setup, settings, script, heartbeat } = root.input;
  const [userMessage, ...messages] = entry.said;
  const modelTurn = entry.last("model-turn")?.output;
  const outcome = userMessage && {
    status: "failed" as const,
    error: root.output?.error,
    ...modelTurn,
    messages,
  };
  return [
    {
      text: heartbeat ? `/heartbeat ${prompt}` : prompt,
      images: userMessage && imagesOf(userMessage),
      steered: messages
        .filter(({ role }) => role === "user")
        .map((each) => ({ text: textOf(each), images: imagesOf(each) })),
      turn: root.turn ?? undefined,
      setup,
      settings,
      edit: editOf(entry),
      script,
      sentAt: userMessage?.timestamp,
      recorded: { outcome },
    },
  ];
}

export const actionsOf = ({ entries }: Conversation): Action[] => entries.flatMap(actionOf);

/** Every `llm.complete` call that was answered, in order. */
export function completionsOf(conversation: Conversation): { request: LlmRequest; result: LlmResult }[] {
  return conversation.steps("llm").flatMap((span) => {
    const result = span.output;
    return result ? [{ request: span.input, result }] : [];
  });
}
