import { ChevronDown, ChevronUp } from "lucide-react";
import type { KeyboardEvent, ReactElement, ReactNode } from "react";
import { formatCount } from "../../lifecycle/support/basics.ts";
import "./search.css";
import { CommandGroup } from "../commands/commands.ts";
import { IconButton } from "../common/buttons.tsx";

export interface Stepping {
  total: number;
  /** Undefined until a match has been stepped to. */
  position?: number;
  onStep: (position: number) => void;
}

/** Goes round at either end. */
function step({ total, position, onStep }: Stepping, by: 1 | -1): void {
  if (total > 0) onStep(((position ?? (by > 0 ? -1 : 0)) + by + total) % total);
}

export function Stepper({
  keys,
  ...stepping
}: Stepping & { keys?: { previous: string[]; next: string[] } }): ReactElement {
  const { total, position } = stepping;
  return (
    <span className="stepper">
      <output>
        {position === undefined
          ? `${formatCount(total)} found`
          : `${formatCount(position + 1)} of ${formatCount(total)}`}
      </output>
      <IconButton
        icon={ChevronUp}
        label="Previous match"
        repeats
        keys={keys?.previous}
        disabled={total === 0}
        run={() => step(stepping, -1)}
      />
      <IconButton
        icon={ChevronDown}
        label="Next match"
        repeats
        keys={keys?.next}
        disabled={total === 0}
        run={() => step(stepping, 1)}
      />
    </span>
  );
}

interface Props extends Stepping {
  label: string;
  placeholder: string;
  text: string;
  onChange: (text: string) => void;
}

/** Enter goes to the next match, and Shift+Enter to the one before. */
export function SearchBox({ label, placeholder, text, onChange, ...stepping }: Props): ReactElement {
  function onKeyDown(event: KeyboardEvent): void {
    // Enter also confirms a word in an input method, as for Japanese.
    if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    step(stepping, event.shiftKey ? -1 : 1);
  }
  return (
    <span className="search-box">
      <CommandGroup value={undefined}>{text.trim() !== "" && <Stepper {...stepping} />}</CommandGroup>
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
    </span>
  );
}

/** `pattern` must be global. */
export function marked(text: string, pattern: RegExp | undefined): ReactNode {
  if (!pattern) return text;
  const matches = text.match(pattern) ?? [];
  return text
    .split(pattern)
    .flatMap((piece, index) => [piece, matches[index] && <mark key={index}>{matches[index]}</mark>]);
}
