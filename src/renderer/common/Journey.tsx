import type { ReactElement } from "react";
import type { QueryArgs } from "../../lifecycle/analysis/queries.ts";
import type { Stop } from "../../lifecycle/analysis/views/follow.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { useConversation } from "../queries.ts";
import { show, useStore } from "../store.ts";
import { WhenReady } from "./states.tsx";

const TONES: Partial<Record<Stop["state"], string>> = { changed: "truncated", lost: "dropped" };

/** One message's way from the mirror to the model, and where it was changed or lost. */
export function Journey({ sessionId, ...message }: { sessionId: string } & QueryArgs<"follow">): ReactElement {
  const loaded = useConversation(sessionId, "follow", message);
  // A preview shows a copy of the session, whose places are not this one's.
  const canLink = useStore(({ dialog }) => dialog === undefined);
  return (
    <WhenReady loaded={loaded}>
      {(stops) =>
        stops ? (
          <ol className="journey" aria-label="The message's way to the model">
            {stops.map(({ stage, state, note, text, tokens, place }) => (
              <li key={stage} className={`tone-${TONES[state] ?? state}`}>
                {place && canLink ? (
                  <button type="button" className="link" onClick={() => show(place)}>
                    {stage}
                  </button>
                ) : (
                  <span>{stage}</span>
                )}
                <span className="badge">{state}</span>
                <span>{note}</span>
                <span className="muted">{tokens !== undefined && plural(tokens, "token")}</span>
                {text !== undefined && <pre tabIndex={0}>{text}</pre>}
              </li>
            ))}
          </ol>
        ) : (
          <p className="muted">
            No engine was given this message in this turn. Follow it from a later turn that ran here.
          </p>
        )
      }
    </WhenReady>
  );
}
