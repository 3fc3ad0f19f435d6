export interface Action {
  group: string;
  title: string;
  keys?: string;
  run: () => void;
}

const CONTROLS = "button:enabled, select:enabled, input[type=checkbox]:enabled";
/** These repeat by the hundred, or need something typed or selected first. */
const LEFT_OUT = "dialog, .row, .column, .search-box";
const GROUPS = "[role=tablist], [role=tabpanel], nav[aria-label], section[aria-label], fieldset[aria-label]";

function nameOf(control: HTMLElement): string {
  const labelled = control.closest("label") ?? control;
  // The text of a closed popover, or of an entry out of view, is not rendered.
  const name =
    control.ariaLabel ??
    (labelled.checkVisibility({ contentVisibilityAuto: true }) ? labelled.innerText : labelled.textContent);
  return name.replace(/\s+/g, " ").trim();
}

function actionsOf(control: HTMLElement): Omit<Action, "group">[] {
  const name = nameOf(control);
  if (control instanceof HTMLSelectElement) {
    const choose = (value: string): void => {
      control.value = value;
      control.dispatchEvent(new Event("change", { bubbles: true }));
    };
    return [...control.options]
      .filter(({ selected }) => !selected)
      .map(({ text, value }) => ({ title: `${name}: ${text}`, run: () => choose(value) }));
  }
  const state = control instanceof HTMLInputElement ? `Turn ${control.checked ? "off" : "on"}: ` : "";
  const keys = /\(((?:Ctrl|Shift|Esc|F\d)[^)]*)\)$/.exec(control.title)?.[1];
  return name ? [{ title: state + name, keys, run: () => control.click() }] : [];
}

/** Everything that the window offers now, read from its own controls, so that the palette cannot fall behind it. */
export function actionsOnScreen(): Action[] {
  return [...document.querySelectorAll<HTMLElement>(CONTROLS)]
    .filter((control) => !control.closest(LEFT_OUT))
    .flatMap((control) => {
      const group = control.closest(GROUPS)?.ariaLabel ?? "Window";
      return actionsOf(control).map((action) => ({ ...action, group }));
    });
}
