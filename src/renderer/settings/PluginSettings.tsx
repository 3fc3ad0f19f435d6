import type { ReactElement } from "react";
import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import type { PluginSource } from "../../lifecycle/formats/plugin/source.ts";
import { Field } from "../common/fields.tsx";

/** The part of JSON Schema that decides which input a setting gets. */
interface Property {
  type?: string;
  enum?: unknown[];
  default?: unknown;
  description?: string;
}

interface Props {
  sources: PluginSource[];
  settings: Setup["plugins"];
  onChange: (settings: Setup["plugins"]) => void;
}

/** A form for each plugin, from its manifest's `configSchema` and `uiHints`. An empty field means the default. */
export function PluginSettings({ sources, settings, onChange }: Props): ReactElement {
  return (
    <>
      {sources.map(({ id, configSchema, uiHints }) => {
        const properties = Object.entries((configSchema?.properties ?? {}) as Record<string, Property>);
        const config = settings[id]?.config ?? {};
        const set = (key: string, value: unknown): void => {
          const { [key]: _replaced, ...others } = config;
          onChange({
            ...settings,
            [id]: { ...settings[id], config: value === undefined ? others : { ...others, [key]: value } },
          });
        };
        return (
          <section key={id} aria-label={`Settings of ${id}`}>
            <h2>Plugin {id}</h2>
            {properties.length === 0 && <p className="muted">It has no settings.</p>}
            {properties.map(([key, property]) => (
              <Field key={key} label={uiHints?.[key]?.label ?? key} help={uiHints?.[key]?.help ?? property.description}>
                <SettingInput
                  property={property}
                  secret={uiHints?.[key]?.sensitive}
                  value={config[key]}
                  onChange={(value) => set(key, value)}
                />
              </Field>
            ))}
          </section>
        );
      })}
    </>
  );
}

/** Text that is not JSON goes on as text, and the schema's own message then says what was expected. */
function parseLoosely(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function SettingInput({
  property,
  secret,
  value,
  onChange,
}: {
  property: Property;
  secret?: boolean;
  value: unknown;
  onChange: (value: unknown) => void;
}): ReactElement {
  const isText = property.type === "string" || property.enum?.every((choice) => typeof choice === "string");
  const show = (shown: unknown): string =>
    shown === undefined ? "" : isText && typeof shown === "string" ? shown : JSON.stringify(shown);
  const change = ({ target }: { target: { value: string } }): void =>
    onChange(target.value === "" ? undefined : isText ? target.value : parseLoosely(target.value));
  const fallback = property.default === undefined ? "not set" : `${show(property.default)} (default)`;

  const choices = property.type === "boolean" ? [true, false] : property.enum;
  if (!choices)
    return (
      <input type={secret ? "password" : "text"} placeholder={fallback} defaultValue={show(value)} onChange={change} />
    );
  return (
    <select value={show(value)} onChange={change}>
      <option value="">{fallback}</option>
      {choices.map(show).map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}
