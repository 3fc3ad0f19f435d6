import { useState, type ReactElement } from "react";
import { mayHoldSecret, splitSecrets } from "../../lifecycle/formats/plugin/secrets.ts";
import type { PluginSource } from "../../lifecycle/formats/plugin/source.ts";
import { isSecretName } from "../../lifecycle/support/credentials.ts";
import { Field } from "../common/fields.tsx";

/** The part of JSON Schema that decides which input a setting gets. */
interface Schema {
  type?: string;
  enum?: unknown[];
  default?: unknown;
  description?: string;
  properties?: Record<string, Schema | null>;
  additionalProperties?: unknown;
}
type Values = Record<string, unknown>;

interface Props {
  schema: Schema;
  uiHints: NonNullable<PluginSource["uiHints"]>;
  path: string[];
  values: Values;
  onChange: (values: Values) => void;
}

const isValues = (value: unknown): value is Values => Object(value) === value && !Array.isArray(value);

/** A field for each key that the schema has or the config holds, nested ones too. An empty field means the default. */
export function SchemaFields({ schema, uiHints, path, values, onChange }: Props): ReactElement[] {
  const properties = schema.properties ?? {};
  // A field that the user has emptied stays, for them to type on.
  const [initial] = useState(values);
  const isClosed = schema.additionalProperties === false;
  function set(key: string, value: unknown): void {
    const { [key]: _replaced, ...others } = values;
    onChange(value === undefined ? others : { ...values, [key]: value });
  }

  return Object.keys({ ...properties, ...(!isClosed && initial), ...values }).map((key) => {
    const [property, value, own] = [properties[key] ?? {}, values[key], [...path, key]];
    const { label = own.join("."), help = property.description } = uiHints[own.join(".")] ?? {};
    if (!Object.hasOwn(properties, key) && isClosed) {
      return (
        <div key={key} className="notice bar">
          <span className="grow">
            The plugin no longer has the setting <code>{own.join(".")}</code>, and does not run with it.
          </span>
          <button type="button" onClick={() => set(key, undefined)}>
            Remove {own.join(".")}
          </button>
        </div>
      );
    }
    if (property.properties && (initial[key] === undefined || isValues(initial[key]))) {
      const setInner = (inner: Values): void => set(key, Object.keys(inner).length > 0 ? inner : undefined);
      return (
        <SchemaFields
          key={key}
          schema={property}
          uiHints={uiHints}
          path={own}
          values={isValues(value) ? value : {}}
          onChange={setInner}
        />
      );
    }
    const isSecret = mayHoldSecret(own, { uiHints }) || isSecretName(key) || splitSecrets(value).secrets.length > 0;
    return (
      <Field key={key} label={label} help={help}>
        <SettingInput property={property} isSecret={isSecret} value={value} onChange={(typed) => set(key, typed)} />
      </Field>
    );
  });
}

/** Text that is not JSON goes on as text, and the schema's own message then says what was expected. */
function parseLoosely(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

interface InputProps {
  property: Schema;
  isSecret: boolean;
  value: unknown;
  onChange: (value: unknown) => void;
}

function SettingInput({ property, isSecret, value, onChange }: InputProps): ReactElement {
  const listed = property.type === "boolean" ? [true, false] : Array.isArray(property.enum) && property.enum;
  const isText = property.type === "string" || (listed && listed.every((choice) => typeof choice === "string"));
  const show = (shown: unknown): string =>
    shown === undefined ? "" : isText && typeof shown === "string" ? shown : JSON.stringify(shown);
  const change = ({ target }: { target: { value: string } }): void =>
    onChange(target.value === "" ? undefined : isText ? target.value : parseLoosely(target.value));
  const fallback = property.default === undefined ? "not set" : `${show(property.default)} (default)`;

  if (!listed)
    return (
      <input
        type={isSecret ? "password" : "text"}
        placeholder={fallback}
        defaultValue={show(value)}
        onChange={change}
      />
    );
  // A value that the manifest no longer allows must show, or it could not be changed to the default.
  const choices = [...new Set([...listed, value].map(show))].filter(Boolean);
  return (
    <select value={show(value)} onChange={change}>
      <option value="">{fallback}</option>
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}
