import { itemRole, itemText, type HistoryItem } from "../../domain/requests/items.ts";
import type { ModelRequest } from "../../domain/requests/responses.ts";
import { derived } from "../../support/derived.ts";
import { growingFlatMap } from "../../support/growing-lists.ts";
import { countTokens } from "../../support/tokens.ts";

/** A stretch of a request as it is sent: the tools, the instructions, an item, or one part of a message. */
export interface Segment {
  role: string;
  text: string;
  /** The item that it is, or is in. */
  item?: HistoryItem;
}

const segmentsOfItems = growingFlatMap((item: HistoryItem): Segment[] => {
  const role = item.type === "additional_tools" ? "tools" : itemRole(item);
  const pieces = item.type === "message" ? item.content.map((each) => ({ ...item, content: [each] })) : [item];
  return pieces.map((piece) => ({ role, text: itemText(piece), item }));
});

/** In the order in which a provider caches them. The tools are a field with some models and an item with others. */
export const segmentsOf = derived(
  ({ tools, instructions, input }: ModelRequest): Segment[] => {
    const fields: Segment[] = [
      { role: "tools", text: tools?.length ? JSON.stringify(tools) : "" },
      { role: "instructions", text: instructions ?? "" },
    ];
    return fields.filter(({ text }) => text !== "").concat(segmentsOfItems(input));
  },
  { keepLast: 4 },
);

export const tokensOf = derived(({ text }: Segment) => countTokens(text));

const INSTRUCTING_ROLES = ["instructions", "developer", "system"];
export const instructs = ({ role }: Segment): boolean => INSTRUCTING_ROLES.includes(role);
export const instructingIn = growingFlatMap((segment: Segment, index) =>
  instructs(segment) ? [{ segment, index }] : [],
);
