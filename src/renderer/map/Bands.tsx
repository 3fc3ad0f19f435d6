import { memo, type ReactElement } from "react";
import type { Band } from "../../lifecycle/analysis/views/map/columns.ts";
import { rectangle, ribbonsOf, type Ribbon, type Stack } from "./geometry.ts";

const LABEL = { minWidth: 56, minHeight: 12, lineHeight: 13 };
/** In a narrower column, lines between the bands would be all that one sees. */
const MIN_RULED_WIDTH = 12;

const shadeOf = ({ role, count }: Band): string => (role === "user" && count === 1 ? "band strong" : "band");

function classOf({ fate, from, to = from }: Ribbon): string {
  if (fate === "vanishes") return from.band.traced ? "ribbon lost tone-lost" : "ribbon tone-lost";
  return from.band.traced && to.band.traced ? "ribbon traced" : `ribbon tone-${to.band.source}`;
}

/** One element for each look, however many shapes have it. */
function paths(shapes: [className: string, path: string][]): ReactElement[] {
  return [...Map.groupBy(shapes, ([className]) => className)].map(([className, alike]) => (
    <path key={className} className={className} d={alike.map(([, path]) => path).join("")} />
  ));
}

/** The picture itself, which does not change while the pointer moves over it. */
export const Bands = memo(function Bands({ stacks }: { stacks: Stack[] }): ReactElement {
  const boxes = stacks.flatMap((stack) => stack.boxes.map((box) => ({ stack, box, band: box.band })));
  const isRuled = stacks.every(({ left, right }) => right - left >= MIN_RULED_WIDTH);
  const ribbons = ribbonsOf(stacks).toSorted((a, b) => Number(a.from.band.traced) - Number(b.from.band.traced));
  const labelled = boxes.filter(
    ({ stack, box, band }) =>
      band.preview && stack.right - stack.left >= LABEL.minWidth && box.bottom - box.top >= LABEL.minHeight,
  );
  return (
    <>
      <svg className={isRuled ? "ruled" : undefined} aria-hidden>
        {paths(ribbons.map((ribbon) => [classOf(ribbon), ribbon.path]))}
        {paths(boxes.map(({ stack, box, band }) => [`${shadeOf(band)} tone-${band.source}`, rectangle(stack, box)]))}
        {paths(boxes.flatMap(({ stack, box, band }) => (band.traced ? [["lit", rectangle(stack, box)]] : [])))}
      </svg>
      {stacks.map(
        ({ column: { turn, blank }, left, right }) =>
          blank &&
          isRuled && (
            <span
              key={turn}
              className="blank-turn"
              data-text={right - left >= LABEL.minWidth ? blank : ""}
              style={{ left, width: right - left }}
            />
          ),
      )}
      {labelled.map(({ stack: { left, right }, box: { top, bottom }, band }, index) => (
        <span
          key={index}
          className="band-label"
          aria-hidden
          data-text={band.preview}
          style={{
            left,
            top,
            width: right - left,
            WebkitLineClamp: Math.max(1, Math.floor((bottom - top) / LABEL.lineHeight)),
          }}
        />
      ))}
    </>
  );
});
