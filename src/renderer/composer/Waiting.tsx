import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { IconButton } from "../common/buttons.tsx";
import { act } from "../store.ts";

/** What waits behind the running job, in order. A command or a change of settings can be taken back. */
export function Waiting({ status: { id: sessionId, queue, waiting = [] } }: { status: SessionStatus }): ReactNode {
  const commands = Map.groupBy(waiting, ({ label }) => label);
  const items = queue.slice(1).map((label) => ({ label, waitingId: commands.get(label)?.shift()?.id }));
  return (
    items.length > 0 && (
      <output className="bar waiting" aria-label="Waiting">
        <span className="muted">Waiting: </span>
        {items.map(({ label, waitingId }, index) => (
          <span key={waitingId ?? index} className="waiting-item" title={label}>
            <span className="clip">{label}</span>
            {waitingId !== undefined && (
              <IconButton icon={X} label={`Take back ${label}`} run={() => act("withdraw", { sessionId, waitingId })} />
            )}
          </span>
        ))}
      </output>
    )
  );
}
