import type { ReactElement } from "react";
import type { PluginStatus } from "../../lifecycle/runtime/plugins/loader.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { Button } from "../common/buttons.tsx";
import { engineName } from "../common/engines.ts";
import { act, showDialog } from "../store.ts";

/** Says for as long as it is so that a plugin does not run, and offers the ways out. */
export function PluginProblem({ status, plugin }: { status: SessionStatus; plugin: PluginStatus }): ReactElement {
  const { id: sessionId, setup } = status;
  const { path, id = engineName(path), isEngine, problem } = plugin;
  const pluginPaths = setup.pluginPaths.filter((each) => each !== path);
  const without = { ...(isEngine && { engine: "legacy" }), ...(setup.pluginPaths.includes(path) && { pluginPaths }) };
  return (
    <output className="notice error bar plugin-problem" aria-label={`Problem of ${id}`}>
      <span className="grow">
        <strong>{isEngine ? `${id} does not run, so legacy stands in.` : `${id} does not run.`}</strong> {problem}
      </span>
      {plugin.id && <Button label="Its settings…" run={() => showDialog({ kind: "settings" })} />}
      <Button label="Try again" run={() => act("reloadPlugins", { sessionId })} />
      <Button label="Go on without it" run={() => act("configure", { sessionId, change: without })} />
    </output>
  );
}
