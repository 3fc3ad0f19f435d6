import { X } from "lucide-react";
import type { ReactElement } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { IconButton } from "../common/fields.tsx";
import { Empty } from "../common/states.tsx";
import { CompareView } from "../compare/CompareView.tsx";
import { Sessions } from "../sessions/Sessions.tsx";
import { update, useStore } from "../store.ts";
import { Dialogs } from "./Dialogs.tsx";
import { SessionView } from "./SessionView.tsx";
import "./shell.css";
import { Toolbar } from "./Toolbar.tsx";

export function App(): ReactElement {
  const desk = useStore((state) => state.desk);
  const view = useStore((state) => state.view);
  const error = useStore((state) => state.error);
  const { current, problem } = desk ?? {};

  return (
    <div className="app">
      <Toolbar key={current?.id} status={current} />
      {(error ?? problem) && (
        <div className="notice error bar" role="alert">
          <span className="grow">{error ?? problem}</span>
          {error && <IconButton icon={X} label="Dismiss" onClick={() => update({ error: undefined })} />}
        </div>
      )}
      <Group className="grow" disableCursor>
        <Panel defaultSize={220} minSize={150} maxSize={400}>
          <Sessions sessions={desk?.sessions ?? []} currentId={current?.id} />
        </Panel>
        <Separator className="separator" aria-label="Resize the session list" />
        <Panel>
          <main>
            {view === "compare" ? (
              <CompareView />
            ) : current ? (
              <SessionView key={current.id} status={current} />
            ) : (
              <Empty title={problem ? "No session is open" : "Starting…"}>
                {problem && "Choose one on the left, or start a new one."}
              </Empty>
            )}
          </main>
        </Panel>
      </Group>
      <Dialogs />
    </div>
  );
}
