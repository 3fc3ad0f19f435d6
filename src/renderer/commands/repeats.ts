const repeats = (target: EventTarget | null): boolean =>
  !(target instanceof Element) || target.closest("button:not([data-repeats])") === null;

/**
 * One gesture does one thing. The second click of a double click reaches no button, not even one that has come under
 * the pointer since the first, and neither does a key that is held. A button that is meant to repeat says `repeats`.
 */
export function ignoreRepeats(): void {
  function ignore(event: Event, isRepeat: boolean): void {
    if (!isRepeat || repeats(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", (event) => ignore(event, event.detail > 1), { capture: true });
  addEventListener("keydown", (event) => ignore(event, event.repeat && event.key === "Enter"), { capture: true });
}
