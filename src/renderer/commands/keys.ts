import { allCommands } from "./commands.ts";

function chordOf({ ctrlKey, metaKey, altKey, shiftKey, key }: KeyboardEvent): string {
  // Some keyboards need Shift for a digit.
  const modifiers = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !/^\d$/.test(key) && "Shift"];
  return [...modifiers.filter(Boolean), key.length === 1 ? key.toUpperCase() : key].join("+");
}

export function listenForKeys(): void {
  addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    const command = allCommands().find(({ keys }) => keys?.includes(chord));
    if (!command) return;
    // Or else the menu would get the key, and run the command again.
    event.preventDefault();
    // What is behind a dialog can no more be reached by a key than by the pointer.
    const isCovered = document.querySelector("dialog[open]:not(.picker)") !== null;
    if (!isCovered && (!event.repeat || command.repeats)) command.run();
  });
}
