import { useEffect, useRef, type ReactElement } from "react";
/** The element's own, and those of what is inside it and cannot take the focus. */
function explanationsOf(focused: HTMLElement): string[] {
  const inner = focused.matches("button, summary") ? focused.querySelectorAll<HTMLElement>("[title]") : [];
  const around = focused.closest<HTMLElement>(".choice")?.querySelectorAll<HTMLElement>("[title]") ?? [];
  return [...new Set([focused, ...inner, ...around].map(({ title }) => title))].filter(Boolean);
}

/** Shows to the keyboard what a tooltip shows to the mouse, in one corner where it covers nothing that is being read. */
export function Explanation(): ReactElement {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const show = ({ type, target }: Event): void => {
      const isKeyed = type === "focusin" && target instanceof HTMLElement && target.matches(":focus-visible");
      const text = isKeyed ? explanationsOf(target).join("\n") : "";
      box.current?.replaceChildren(text);
      box.current?.togglePopover(text !== "");
    };
    const listening = new AbortController();
    for (const type of ["focusin", "focusout", "pointerdown"])
      addEventListener(type, show, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return <div ref={box} className="explanation" popover="manual" role="tooltip" />;
}
