import type { ReactElement, ReactNode } from "react";
import { useCommands } from "../commands/commands.ts";
import { Button } from "./buttons.tsx";

export function Field({ label, help, children }: { label: string; help?: string; children: ReactNode }): ReactElement {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {help && <small>{help}</small>}
    </div>
  );
}

interface SelectProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly Value[];
  nameOf?: (value: Value) => string;
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({
  label,
  value,
  options,
  nameOf,
  disabled,
  onChange,
}: SelectProps<Value> & { disabled?: boolean }): ReactElement {
  const choices = disabled ? [] : options.filter((option) => option !== value);
  useCommands(
    choices.map((option) => ({ label: `${label}: ${nameOf?.(option) ?? option}`, run: () => onChange(option) })),
  );
  return (
    <select
      aria-label={label}
      value={value}
      disabled={disabled}
      onChange={(event) => onChange(event.target.value as Value)}
    >
      {options.map((option) => (
        <option key={option} value={option}>
          {nameOf?.(option) ?? option}
        </option>
      ))}
    </select>
  );
}

/** A row of buttons of which one is pressed. */
export function Segments<Value extends string>({
  label,
  value,
  options,
  nameOf,
  onChange,
}: SelectProps<Value>): ReactElement {
  return (
    <fieldset className="segments" aria-label={label}>
      {options.map((option) => (
        <Button
          key={option}
          label={nameOf?.(option) ?? option}
          group={label}
          aria-pressed={option === value}
          run={() => onChange(option)}
        />
      ))}
    </fieldset>
  );
}
