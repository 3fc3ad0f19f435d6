import { useEffect, useRef, useState, type ReactElement } from "react";
import { create } from "zustand";
import { searchPattern } from "../../lifecycle/domain/views/presence.ts";
import { SearchBox } from "./SearchBox.tsx";

const MAX_MATCHES = 5000;

/** What a Find box holds, for whatever must unfold to show it. */
export const useSought = create(() => "");

const highlights = { found: new Highlight(), current: new Highlight() };
for (const [name, highlight] of Object.entries(highlights)) CSS.highlights.set(name, highlight);

function* rangesIn(container: Element, pattern: RegExp): Generator<Range> {
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest(".search-box, select")) continue;
    for (const { index, 0: match } of node.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + match.length);
      yield range;
    }
  }
}

/** `scrollIntoView` takes only an element, which may be a text of many screens. */
function reveal(range: Range): void {
  const holder = range.startContainer.parentElement;
  if (!holder?.closest("summary")) holder?.closest("details")?.setAttribute("open", "");
  for (let element = holder; element; element = element.parentElement) {
    const [match, frame] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
    const margin = Math.min(60, frame.height / 4);
    if (match.top < frame.top + margin || match.bottom > frame.bottom - margin)
      element.scrollTop += match.top - frame.top - frame.height / 2;
  }
}

function highlighting(highlight: Highlight, ranges: Range[]): () => void {
  for (const range of ranges) highlight.add(range);
  return () => ranges.forEach((range) => highlight.delete(range));
}

/** Finds text in what is on the page, inside the nearest ancestor that matches the selector `within`. */
export function TextFind({
  label,
  within,
  initial = "",
}: {
  label: string;
  within: string;
  initial?: string;
}): ReactElement {
  const anchor = useRef<HTMLSpanElement>(null);
  const [text, setText] = useState(initial);
  const [ranges, setRanges] = useState<Range[]>([]);
  const [position, setPosition] = useState(initial ? 0 : undefined);

  useEffect(() => {
    const [container, pattern] = [anchor.current?.closest(within), searchPattern(text, "g")];
    const find = (): void =>
      setRanges(container && pattern ? rangesIn(container, pattern).take(MAX_MATCHES).toArray() : []);
    find();
    const observer = new MutationObserver((changes) => {
      if (changes.some(({ target }) => !anchor.current?.contains(target))) find();
    });
    if (container && pattern) observer.observe(container, { subtree: true, childList: true, characterData: true });
    return () => observer.disconnect();
  }, [text, within]);
  const current = ranges[position ?? -1];
  // What was searched for elsewhere is shown as soon as it is on the page.
  const [first] = ranges;
  const isArriving = useRef(initial !== "");
  useEffect(() => {
    if (!first || !isArriving.current) return;
    isArriving.current = false;
    reveal(first);
  }, [first]);
  useEffect(() => {
    useSought.setState(text, true);
    return () => useSought.setState("", true);
  }, [text]);
  useEffect(() => highlighting(highlights.found, ranges), [ranges]);
  useEffect(() => highlighting(highlights.current, current ? [current] : []), [current]);

  return (
    <span ref={anchor} className="text-find">
      <SearchBox
        label={label}
        placeholder="Find"
        text={text}
        total={ranges.length}
        position={current && position}
        onChange={(typed) => {
          isArriving.current = false;
          setText(typed);
          setPosition(undefined);
        }}
        onStep={(next) => {
          setPosition(next);
          if (ranges[next]) reveal(ranges[next]);
        }}
      />
    </span>
  );
}
