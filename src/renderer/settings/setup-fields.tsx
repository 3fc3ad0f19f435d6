import type { ReactElement } from "react";
import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import { Field, Select } from "../common/fields.tsx";

type KeysOf<Value> = { [Key in keyof Setup]-?: NonNullable<Setup[Key]> extends Value ? Key : never }[keyof Setup];

export interface SetupFields {
  /** A field with a placeholder may be left empty. */
  text(key: KeysOf<string>, label: string, placeholder?: string): ReactElement;
  number(key: KeysOf<number>, label: string, placeholder?: string): ReactElement;
  /** Names with commas or spaces between them. */
  names(key: "deniedTools", label: string, placeholder: string): ReactElement;
  select<Key extends KeysOf<string>>(
    key: Key,
    label: string,
    options: readonly (Setup[Key] & string)[],
    help?: string,
  ): ReactElement;
  toggle(key: KeysOf<boolean>, label: string, help: string): ReactElement;
}

/** Form fields that each show one key of `setup` and report its change. */
export function setupFields(setup: Setup, set: (change: Partial<Setup>) => void): SetupFields {
  const input =
    (type: "text" | "number", parse: (typed: string) => unknown) =>
    (key: KeysOf<string | number | string[]>, label: string, placeholder?: string): ReactElement => (
      <Field label={label}>
        <input
          type={type}
          step="any"
          required={placeholder === undefined}
          placeholder={placeholder}
          defaultValue={setup[key]}
          onChange={({ target }) => set({ [key]: parse(target.value.trim()) })}
        />
      </Field>
    );

  return {
    text: input("text", (typed) => typed || undefined),
    number: input("number", (typed) => (typed ? Number(typed) : undefined)),
    names: input("text", (typed) => typed.split(/[\s,]+/).filter(Boolean)),
    select: (key, label, options, help) => (
      <Field label={label} help={help}>
        <Select<string>
          label={label}
          value={setup[key] ?? ""}
          options={options}
          onChange={(value) => set({ [key]: value })}
        />
      </Field>
    ),
    toggle: (key, label, help) => (
      <Field label={label} help={help}>
        <input type="checkbox" checked={setup[key]} onChange={({ target }) => set({ [key]: target.checked })} />
      </Field>
    ),
  };
}
