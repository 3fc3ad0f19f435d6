import { z } from "zod";
import { settingName } from "../domain/settings/names.ts";
import { NoSuchSession } from "../runtime/session/manager.ts";
import { messageOf } from "../support/errors.ts";

// The window's user never typed an id or a key, so no error shows them one.

/** A field of one of the window's requests. */
export function fieldName(path: PropertyKey[]): string {
  const name = path.findLast((step) => typeof step === "string") ?? "";
  return settingName(name) === name ? z.core.toDotPath(path) : settingName(name);
}

export function inUsersWords(error: unknown): string {
  if (error instanceof NoSuchSession) return "That session has been deleted.";
  return messageOf(error).replace(/^(?:a|an|another|the) /, (start) => start.charAt(0).toUpperCase() + start.slice(1));
}
