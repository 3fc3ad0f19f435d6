import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";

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
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {nameOf?.(option) ?? option}
        </button>
      ))}
    </fieldset>
  );
}

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  keys?: string;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon: Icon, label, keys, ...button }: IconButtonProps): ReactElement {
  return (
    <button type="button" className="icon" aria-label={label} title={keys ? `${label} (${keys})` : label} {...button}>
      <Icon size={15} />
    </button>
  );
}
