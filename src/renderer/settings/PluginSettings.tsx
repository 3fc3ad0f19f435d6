import type { ReactElement, ReactNode } from "react";
import type { PluginSettings as Settings, Setup } from "../../lifecycle/domain/settings/setup.ts";
import { engineName } from "../common/engines.ts";
import { useOnce } from "../queries.ts";
import { SchemaFields } from "./SchemaFields.tsx";

interface Props {
  paths: string[];
  settings: Setup["plugins"];
  onChange: (id: string, settings: Settings) => void;
}

/** The plugins that a set-up names by their paths. */
export const pluginPathsOf = ({ engine, pluginPaths }: Setup): string[] => [
  ...new Set([...(/^(?:[A-Za-z]:)?[\\/]/.test(engine) ? [engine] : []), ...pluginPaths]),
];

/** A form for each plugin, from its manifest as that is now. The plugin need not run, or be able to. */
export function PluginSettings({ paths, ...props }: Props): ReactElement[] {
  return paths.map((path) => <PluginForm key={path} path={path} {...props} />);
}

function PluginForm({ path, settings, onChange }: Omit<Props, "paths"> & { path: string }): ReactNode {
  const found = useOnce("describePlugin", { path }).data;
  if (!found) return undefined;
  if ("problem" in found) {
    return (
      <section>
        <h2>Plugin {engineName(path)}</h2>
        <p className="notice">{found.problem}</p>
      </section>
    );
  }
  const { id, configSchema = {}, uiHints = {} } = found.source;
  const config = settings[id]?.config ?? {};
  return (
    <section aria-label={`Settings of ${id}`}>
      <h2>Plugin {id}</h2>
      {Object.keys(Object.assign({}, configSchema.properties, config)).length === 0 && (
        <p className="muted">It has no settings.</p>
      )}
      <SchemaFields
        schema={configSchema}
        uiHints={uiHints}
        path={[]}
        values={config}
        onChange={(changed) => onChange(id, { ...settings[id], config: changed })}
      />
    </section>
  );
}
