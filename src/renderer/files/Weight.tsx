import type { ReactElement } from "react";
import { describeSize, NOTABLE_BYTES, type Weight } from "../../lifecycle/formats/index/weight.ts";
import { show } from "../store.ts";

/** Which items the bytes of a large file are in. */
export function WeightOfFile({ weight }: { weight: Weight }): ReactElement | false {
  return (
    weight.bytes >= NOTABLE_BYTES && (
      <details className="weight">
        <summary>Where the bytes are: {describeSize(weight)}</summary>
        <div className="side-by-side">
          <ul aria-label="By kind">
            {weight.kinds.map((each) => (
              <li key={each.kind}>
                In {each.kind}s: {describeSize(each)}
              </li>
            ))}
          </ul>
          <ol aria-label="The largest items">
            {weight.largest.map((item, index) => (
              <li key={index}>
                <button type="button" className="link" onClick={() => show(item.place)}>
                  Turn {item.turn}, {item.kind}
                </button>
                : {describeSize(item)}
              </li>
            ))}
          </ol>
        </div>
      </details>
    )
  );
}
