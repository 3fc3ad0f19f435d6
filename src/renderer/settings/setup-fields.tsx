import type { ReactElement } from "react";
import { settingName } from "../../lifecycle/domain/settings/names.ts";
import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import { Field, Select } from "../common/fields.tsx";

type KeysOf<Value> = { [Key in keyof Setup]-?: NonNullable<Setup[Key]> extends Value ? Key : never }[keyof Setup];

export interface SetupFields {
  /** A field with a placeholder may be left empty. */
  text(key: KeysOf<string>, placeholder?: string): ReactElement;
  number(key: KeysOf<number>, placeholder?: string): ReactElement;
  /** Names with commas or spaces between them. */
  names(key: "deniedTools", placeholder: string): ReactElement;
  select<Key extends KeysOf<string>>(key: Key, options: readonly (Setup[Key] & string)[], help?: string): ReactElement;
  toggle(key: KeysOf<boolean>, help: string): ReactElement;
}

/** Form fields that each show one key of `setup` and report its change. */
export function setupFields(setup: Setup, set: (change: Partial<Setup>) => void): SetupFields {
  const input =
    (type: "text" | "number", parse: (typed: string) => unknown) =>
    (key: KeysOf<string | number | string[]>, placeholder?: string): ReactElement => (
      <Field label={settingName(key)}>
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
    select: (key, options, help) => (
      <Field label={settingName(key)} help={help}>
        <Select<string>
          label={settingName(key)}
          value={setup[key] ?? ""}
          options={options}
          onChange={(value) => set({ [key]: value })}
        />
      </Field>
    ),
    toggle: (key, help) => (
      <Field label={settingName(key)} help={help}>
        <input type="checkbox" checked={setup[key]} onChange={({ target }) => set({ [key]: target.checked })} />
      </Field>
    ),
  };
}
