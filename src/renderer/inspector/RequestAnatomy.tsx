import type { ReactElement } from "react";
import type { Anatomy, Share } from "../../lifecycle/analysis/views/anatomy.ts";
import { TOPIC_KINDS } from "../../lifecycle/domain/topics.ts";
import { formatCount, formatShare } from "../../lifecycle/support/basics.ts";
import { WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";
import { show } from "../store.ts";
import "./anatomy.css";

const LISTED_NAMES = 6;

const signed = (change: number): string => `${change > 0 ? "+" : ""}${formatCount(change)}`;
const sizeOf = ({ tokens, encrypted }: Share): string =>
  !encrypted ? formatCount(tokens) : tokens > 0 ? `over ${formatCount(tokens)}` : "unknown";

/** A request's tokens by what they are spent on, as an icicle over a table that adds up to the provider's count. */
export function RequestAnatomy({ sessionId, spanId }: { sessionId: string; spanId: number }): ReactElement {
  const loaded = useConversation(sessionId, "anatomy", { spanId });
  return (
    <WhenReady loaded={loaded}>
      {(anatomy) =>
        anatomy && (
          <>
            <Icicle {...anatomy} />
            <Shares {...anatomy} />
          </>
        )
      }
    </WhenReady>
  );
}

/** The table says the same in words, and can be reached by keyboard. */
function Icicle({ kinds, counted, reported = counted }: Anatomy): ReactElement {
  const unexplained = { kind: "unexplained" as const, tokens: reported - counted, shares: [] };
  return (
    <div className="icicle" aria-hidden>
      {[...kinds, unexplained]
        .filter(({ tokens }) => tokens > 0)
        .map(({ kind, tokens, shares }) => (
          <div key={kind} className={`tone-topic-${kind}`} style={{ flexGrow: tokens }}>
            <span title={`${TOPIC_KINDS[kind]}: ${formatCount(tokens)} tokens`}>
              <i>{TOPIC_KINDS[kind]}</i>
            </span>
            <div>
              {shares.map(
                ({ name, tokens: own }) =>
                  name && (
                    <span
                      key={name}
                      title={`${name}: ${formatCount(own)} tokens`}
                      style={{ width: `${(100 * own) / tokens}%` }}
                    >
                      <i>{name}</i>
                    </span>
                  ),
              )}
            </div>
          </div>
        ))}
    </div>
  );
}

function Named({ share, label }: { share: Share; label: string }): ReactElement {
  const { place } = share;
  return place ? (
    <button type="button" className="link quiet" onClick={() => show(place)}>
      {label}
    </button>
  ) : (
    <span>{label}</span>
  );
}

function Shares({ kinds, counted, reported, evidence }: Anatomy): ReactElement {
  const total = (label: string, figure: string, note: string): ReactElement => (
    <tr>
      <th scope="row">{label}</th>
      <td>{figure}</td>
      <td className="muted">{note}</td>
    </tr>
  );
  const isCaptured = evidence === "captured";
  const rest = isCaptured
    ? "the provider's tokenizer and framing, images and encrypted items"
    : "what the files do not show";
  return (
    <table className="anatomy" aria-label="Tokens by source">
      <tbody>
        {kinds.map(({ kind, tokens, shares }) => {
          const named = shares.flatMap((share) => (share.name === undefined ? [] : { share, label: share.name }));
          const list = named.map((each) => (
            <span key={each.label}>
              <Named {...each} /> <span className="muted">{sizeOf(each.share)}</span>
            </span>
          ));
          return (
            <tr key={kind} className={`tone-topic-${kind}`}>
              <th scope="row">
                <i className="swatch" />
                <Named share={shares[0] as Share} label={TOPIC_KINDS[kind]} />
              </th>
              <td>{formatCount(tokens)}</td>
              <td>
                {named.length > LISTED_NAMES ? (
                  <details>
                    <summary className="muted">
                      {named.length} in all, {formatShare(tokens / Math.max(counted, reported ?? 0))} of the request
                    </summary>
                    <div className="names">{list}</div>
                  </details>
                ) : (
                  <div className="names">{list}</div>
                )}
              </td>
            </tr>
          );
        })}
      </tbody>
      <tfoot>
        {total("Counted", formatCount(counted), isCaptured ? "the text alone, with o200k_base" : "")}
        {reported !== undefined && total("Unexplained", signed(reported - counted), rest)}
        {reported !== undefined && total("Provider's count", formatCount(reported), "")}
      </tfoot>
    </table>
  );
}
