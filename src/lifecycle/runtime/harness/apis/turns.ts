import type { ContentPart, HistoryItem } from "../../../domain/requests/items.ts";
import { parseRecord } from "../../../support/values.ts";

export type Part = { text: string } | { mimeType: string; data: string };

/** What one side says before the other speaks, which is how every API but Responses has a history. */
export interface SpeakerTurn {
  role: "user" | "assistant";
  /** The user's side begins with these. */
  results: { id: string; name: string; text: string }[];
  /** Each message's parts. The images that a tool returned are a message too, since few APIs take them in a result. */
  messages: Part[][];
  /** The assistant's side ends with these. */
  calls: { id: string; name: string; json: string; args: Record<string, unknown> }[];
}

function partsOf(content: string | ContentPart[]): Part[] {
  const parts: ContentPart[] = typeof content === "string" ? [{ type: "input_text", text: content }] : content;
  return parts.flatMap((part): Part[] => {
    if (part.type !== "input_image") return part.text.trim() === "" ? [] : [{ text: part.text }];
    const [, mimeType = "", data = ""] = /^data:([^;]*);base64,(.*)$/s.exec(part.image_url) ?? [];
    return [{ mimeType, data }];
  });
}

export const textIn = (parts: Part[]): string => parts.flatMap((part) => ("text" in part ? part.text : [])).join("\n");
export const imagesIn = (parts: Part[]): Extract<Part, { data: string }>[] => parts.filter((part) => "data" in part);

/** These APIs refuse a call whose result is not in the very next turn, so each result goes there. */
export function turnsOf(input: HistoryItem[]): SpeakerTurn[] {
  const turns: SpeakerTurn[] = [];
  const awaited = new Map<string | undefined, { name: string; answeredAt: number }>();
  const add = (role: SpeakerTurn["role"]): SpeakerTurn => {
    const turn: SpeakerTurn = { role, results: [], messages: [], calls: [] };
    turns.push(turn);
    return turn;
  };
  const turnOf = (role: SpeakerTurn["role"], at = turns.length - 1): SpeakerTurn =>
    turns[at]?.role === role ? turns[at] : add(role);

  for (const item of input) {
    if (item.type === "message") {
      const parts = partsOf(item.content);
      if (parts.length > 0) turnOf(item.role === "assistant" ? "assistant" : "user").messages.push(parts);
    } else if (item.type === "function_call") {
      const { call_id: id, name, arguments: json } = item;
      turnOf("assistant").calls.push({ id, name, json, args: parseRecord(json) ?? {} });
      awaited.set(id, { name, answeredAt: turns.length });
    } else if (item.type === "function_call_output") {
      const { name = "", answeredAt } = awaited.get(item.call_id) ?? {};
      const [turn, parts] = [turnOf("user", answeredAt), partsOf(item.output)];
      turn.results.push({ id: item.call_id ?? "", name, text: textIn(parts) });
      if (imagesIn(parts).length > 0) turn.messages.push(imagesIn(parts));
    }
  }
  return turns;
}
