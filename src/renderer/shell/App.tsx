import { X } from "lucide-react";
import type { ReactElement } from "react";
import { IconButton } from "../common/fields.tsx";
import { Empty } from "../common/states.tsx";
import { CompareView } from "../compare/CompareView.tsx";
import { DropTarget } from "../files/DropTarget.tsx";
import { FileList } from "../files/FileList.tsx";
import { Sessions } from "../sessions/Sessions.tsx";
import { act, useStore } from "../store.ts";
import { CodexLink, CodexView } from "../supervision/CodexView.tsx";
import { Dialogs } from "./Dialogs.tsx";
import { SessionView } from "./SessionView.tsx";
import "./shell.css";
import { Split } from "./Split.tsx";
import { Toolbar } from "./Toolbar.tsx";

export function App(): ReactElement | null {
  const desk = useStore((state) => state.desk);
  const view = useStore((state) => state.view);
  const error = useStore((state) => state.error);
  if (!desk) return null;
  const { current, file, problem, sessions } = desk;

  return (
    <div className="app">
      <Toolbar status={current} file={file} />
      {(error ?? problem) && (
        <div className="notice error bar" role="alert">
          <span className="grow">{error ?? problem}</span>
          {current && <IconButton icon={X} label="Dismiss" onClick={() => act("dismissProblem", undefined)} />}
        </div>
      )}
      <Split name="session list" left={{ defaultSize: 230, minSize: 170, maxSize: 400 }}>
        <div className="sidebar">
          <Sessions sessions={sessions} currentId={current?.id} />
          <CodexLink />
          <FileList />
        </div>
        <main>
          {view === "compare" ? (
            <CompareView />
          ) : view === "codex" ? (
            <CodexView />
          ) : current ? (
            <SessionView key={current.id} status={current} file={file} />
          ) : (
            <Empty title={problem ? "Nothing is open" : "Starting…"}>
              {problem && "Choose a session or a file on the left, or start a new session."}
            </Empty>
          )}
        </main>
      </Split>
      <Dialogs />
      <DropTarget />
    </div>
  );
}
