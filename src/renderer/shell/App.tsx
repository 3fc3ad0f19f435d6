import { X } from "lucide-react";
import type { ReactElement } from "react";
import { CommandGroup } from "../commands/commands.ts";
import { IconButton } from "../common/buttons.tsx";
import { Empty } from "../common/states.tsx";
import { CompareView } from "../compare/CompareView.tsx";
import { EvaluateLink, EvaluateView } from "../evaluate/EvaluateView.tsx";
import { DropTarget } from "../files/DropTarget.tsx";
import { FileList } from "../files/FileList.tsx";
import { HealthLink, HealthView } from "../health/HealthView.tsx";
import { Sessions } from "../sessions/Sessions.tsx";
import { Unattended } from "../sessions/Unattended.tsx";
import { StartPage } from "../start/StartPage.tsx";
import { act, useStore } from "../store.ts";
import { CodexLink, CodexView } from "../supervision/CodexView.tsx";
import { WatchLink } from "../watch/WatchLink.tsx";
import { WatchView } from "../watch/WatchView.tsx";
import "./shell.css";
import { Dialogs } from "./Dialogs.tsx";
import { SessionView } from "./SessionView.tsx";
import { Split } from "./Split.tsx";
import { Toolbar } from "./Toolbar.tsx";

export function App(): ReactElement | null {
  const app = useStore((state) => state.app);
  const view = useStore((state) => state.view);
  const error = useStore((state) => state.error);
  if (!app) return null;
  const { current, file, problem, sessions } = app;

  return (
    <div className="app">
      <Toolbar status={current} file={file} />
      {(error ?? problem) && (
        <div className="notice error bar" role="alert">
          <span className="grow">{error ?? problem}</span>
          {current && <IconButton icon={X} label="Dismiss" run={() => act("dismissProblem", undefined)} />}
        </div>
      )}
      <Unattended />
      <Split name="session list" left={{ defaultSize: 230, minSize: 190, maxSize: 400 }}>
        <div className="sidebar">
          <CommandGroup value="Sessions">
            <Sessions sessions={sessions} currentId={current?.id} />
          </CommandGroup>
          <WatchLink />
          <HealthLink />
          <EvaluateLink />
          <CodexLink />
          <CommandGroup value="Files">
            <FileList />
          </CommandGroup>
        </div>
        <main>
          {view === "compare" ? (
            <CommandGroup value="Compare">
              <CompareView />
            </CommandGroup>
          ) : view === "codex" ? (
            <CommandGroup value="Your Codex threads">
              <CodexView />
            </CommandGroup>
          ) : view === "watch" ? (
            <CommandGroup value="Watch OpenClaw">
              <WatchView />
            </CommandGroup>
          ) : view === "evaluate" ? (
            <CommandGroup value="Evaluate">
              <EvaluateView />
            </CommandGroup>
          ) : view === "health" ? (
            <CommandGroup value="Health">
              <HealthView />
            </CommandGroup>
          ) : current && view !== "start" ? (
            <SessionView key={current.id} status={current} file={file} />
          ) : app.isLaunching ? (
            <Empty title="Starting…" />
          ) : (
            <StartPage />
          )}
        </main>
      </Split>
      <Dialogs />
      <DropTarget />
    </div>
  );
}
