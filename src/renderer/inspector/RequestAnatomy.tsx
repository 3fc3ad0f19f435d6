import type { ReactElement } from "react";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { Button } from "../common/buttons.tsx";
import { WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";
import { show } from "../store.ts";

const signed = (change: number): string => `${change > 0 ? "+" : ""}${formatCount(change)}`;

/** A request's tokens by source, adding up to the provider's count. A source leads to its first row. */
export function RequestAnatomy({
  sessionId,
  rootId,
  spanId,
}: {
  sessionId: string;
  rootId: number;
  spanId: number;
}): ReactElement {
  const loaded = useConversation(sessionId, "anatomy", { spanId });
  const showRow = (index: number): void =>
    show({ rootId, spanId, view: "request", row: { list: "request", id: spanId, index } });
  return (
    <WhenReady loaded={loaded}>
      {(anatomy) => {
        if (!anatomy) return undefined;
        const { shares, counted, reported } = anatomy;
        const largest = Math.max(1, ...shares.map(({ tokens }) => tokens));
        const total = (label: string, figure: string, note: string): ReactElement => (
          <tr>
            <th scope="row">{label}</th>
            <td>{figure}</td>
            <td className="muted">{note}</td>
          </tr>
        );
        return (
          <table className="anatomy" aria-label="Tokens by source">
            <tbody>
              {shares.map(({ label, source, tokens, row, encrypted }) => (
                <tr key={label} className={`tone-${source}`}>
                  <th scope="row">
                    <Button label={label} className="link quiet" run={() => showRow(row)} />
                  </th>
                  <td>{encrypted ? "unknown" : formatCount(tokens)}</td>
                  <td aria-label={`${Math.round((tokens / counted) * 100)}%`}>
                    <i className="fill" style={{ width: `${(tokens / largest) * 100}%` }} />
                  </td>
                </tr>
              ))}
            </tbody>
            <tfoot>
              {total("Counted", formatCount(counted), "the text alone, with o200k_base")}
              {reported !== undefined &&
                total(
                  "Difference",
                  signed(reported - counted),
                  "the provider's tokenizer and framing, images and encrypted items",
                )}
              {reported !== undefined && total("Provider's count", formatCount(reported), "")}
            </tfoot>
          </table>
        );
      }}
    </WhenReady>
  );
}
