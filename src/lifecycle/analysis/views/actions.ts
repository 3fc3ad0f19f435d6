import type { LlmRequest, LlmResult } from "../../domain/engine/contract.ts";
import { imagesOf, textOf, type ImageBlock } from "../../domain/engine/messages.ts";
import type { ScriptAction } from "../../domain/settings/script.ts";
import type { TurnSetup } from "../../domain/settings/setup.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { parseCommand } from "../../domain/turn/commands.ts";
import type { RecordedAnswers } from "../../domain/turn/outcome.ts";
import { mirroredOf } from "../conversation/entry.ts";

/** Something that the user did, with what it takes to do it again. */
export interface Action {
  /** As typed in the composer. */
  text: string;
  images?: ImageBlock[];
  /** The messages that joined the turn while it ran. */
  steered?: Pick<Action, "text" | "images">[];
  turn?: number;
  setup?: TurnSetup;
  script?: ScriptAction[];
  sentAt?: number;
  /** A turn that never got as far as the mirror has no outcome. */
  recorded: RecordedAnswers;
}

/** These act outside the conversation. */
const NOT_REPEATED = ["diagnostics", "codex"];

type ActionSpan = Span<"turn"> | Span<"compaction"> | Span<"command">;

function actionOf(recording: Recording, root: ActionSpan): Action[] {
  if (root.kind === "command") {
    const { text } = recording.input(root);
    return root.error || NOT_REPEATED.includes(parseCommand(text)?.name ?? "") ? [] : [{ text, recorded: {} }];
  }
  if (root.kind === "compaction") {
    const { instructions = "", setup, delegated } = recording.input(root);
    const native = recording.output(recording.last("native-compaction", root.id));
    const summary = native?.details?.backend === "openclaw" ? (native.change?.summary ?? undefined) : undefined;
    return delegated ? [] : [{ text: `/compact ${instructions}`.trim(), setup, recorded: { summary } }];
  }
  const { prompt, setup, script, heartbeat } = recording.input(root);
  const [userMessage, ...messages] = mirroredOf(recording, root.id);
  const modelTurn = recording.output(recording.last("model-turn", root.id));
  const outcome = userMessage && {
    status: "failed" as const,
    error: recording.output(root)?.error,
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
      script,
      sentAt: userMessage?.timestamp,
      recorded: { outcome },
    },
  ];
}

export function actionsOf(recording: Recording): Action[] {
  const roots = recording.spans({ kinds: ["turn", "compaction", "command"], parentId: null }) as ActionSpan[];
  return roots.flatMap((root) => actionOf(recording, root));
}

/** Every `llm.complete` call that was answered, in order. */
export function completionsOf(recording: Recording): { request: LlmRequest; result: LlmResult }[] {
  return recording.spans({ kinds: ["llm"] }).flatMap((span) => {
    const result = recording.output(span);
    return result ? [{ request: recording.input(span), result }] : [];
  });
}
