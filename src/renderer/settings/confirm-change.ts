import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { call } from "../api.ts";
import type { Confirmation } from "../common/Modal.tsx";
import { act } from "../store.ts";

/** A dialog's button for a change of set-up. In a busy session the change waits above the composer, not in the dialog. */
export function confirmChange(
  label: string,
  { id: sessionId, queue }: SessionStatus,
  change: Partial<Setup>,
): Confirmation {
  const isApplying = queue[0]?.startsWith("Change settings");
  const cleared = Object.entries(change).flatMap(([key, value]) => (value === undefined ? (key as keyof Setup) : []));
  return {
    label,
    onEnter: true,
    run: () => call("configure", { sessionId, change, cleared }),
    abort: isApplying ? () => act("stop", { sessionId }) : undefined,
  };
}
