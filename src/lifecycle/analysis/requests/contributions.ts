import type { InstructionPart } from "../../domain/turn/prepared.ts";
import type { TokenCategory } from "../../domain/views/token-groups.ts";
import { isRecord } from "../../support/values.ts";
import type { Entry } from "../conversation/conversation.ts";

/** Who wrote a part of a request. `detail` tells one hook from another. */
export interface Author {
  origin: TokenCategory;
  detail?: string;
}

export interface Contribution {
  text: string;
  label: Author;
}

const HOOK_FIELDS = {
  instructions: ["prependSystemContext", "systemPrompt", "appendSystemContext"],
  prompt: ["prependContext", "appendContext"],
};

export function originOfInstruction(source: InstructionPart["source"] | "turn"): TokenCategory {
  if (source === "engine") return "addition";
  return source.startsWith("hook") ? "hook" : source === "skills" ? "skills" : "openclaw";
}

/** The texts that the host, the engine and each hook put into a turn's instructions and around its prompt. */
export function contributionsOf(entry: Entry): Record<keyof typeof HOOK_FIELDS, Contribution[]> {
  const build = entry.last("before_prompt_build");
  const hooks = build ? entry.under(build, "hook") : [];
  const ofHooks = (fields: string[]): Contribution[] =>
    hooks.flatMap((span) =>
      [span.output]
        .flat()
        .filter(isRecord)
        .flatMap((result) =>
          fields.flatMap((field): Contribution[] => {
            const [text, detail] = [result[field], `${span.input.plugin} ${field}`];
            return typeof text === "string" && text.trim()
              ? [{ text: text.toWellFormed(), label: { origin: "hook", detail } }]
              : [];
          }),
        ),
    );
  // Of a gateway's instructions, only the engine's are known.
  const addition = entry.assembly?.systemPromptAddition?.trim();
  const others = (build?.output?.instructions ?? (addition ? [{ source: "engine" as const, text: addition }] : []))
    .map(({ source, text }): Contribution => ({
      text: text.toWellFormed(),
      label: { origin: originOfInstruction(source) },
    }))
    .filter(({ label }) => label.origin !== "hook");
  return { instructions: [...others, ...ofHooks(HOOK_FIELDS.instructions)], prompt: ofHooks(HOOK_FIELDS.prompt) };
}
