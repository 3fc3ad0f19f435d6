import { neutralize } from "../projection/format.ts";

/** Whether `text` holds `wanted` as it is, as a projection escapes it, or as a tool call's JSON does. */
export function finderOf(wanted: string): (text: string) => boolean {
  const spellings = [...new Set([wanted, neutralize(wanted), JSON.stringify(wanted).slice(1, -1)])];
  return (text) => spellings.some((spelling) => text.includes(spelling));
}
