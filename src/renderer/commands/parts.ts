import type { Command } from "./commands.ts";

/** The parts of the window. One can hold hundreds of controls, so Tab alone would be a long way round. */
const PARTS = ".toolbar, .sidebar > nav, main > :is(section, .notice), .timeline, .inspector, .file-bar";
/** Where a part is entered, by preference. */
const ENTRANCES = [
  "textarea[aria-label=Message], .plot, [aria-current=true], [aria-selected=true]",
  "button:enabled, input:enabled, select:enabled, summary",
];

const entranceOf = (part: Element): HTMLElement | undefined =>
  ENTRANCES.map((selector) => part.querySelector<HTMLElement>(selector)).find((each) => each !== null);

function moveBy(step: 1 | -1): void {
  const parts = [...document.querySelectorAll(PARTS)].filter(entranceOf);
  const at = parts.findIndex((part) => part.contains(document.activeElement));
  const next = parts.at((Math.max(at, step > 0 ? -1 : 0) + step) % parts.length);
  if (next) entranceOf(next)?.focus();
}

export const PART_COMMANDS: Command[] = [
  { label: "Go to the next part of the window", keys: ["F6"], repeats: true, run: () => moveBy(1) },
  { label: "Go to the part before", keys: ["Shift+F6"], repeats: true, run: () => moveBy(-1) },
];
