import { X } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { CommandGroup, useCommands } from "../commands/commands.ts";
import { PART_COMMANDS } from "../commands/parts.ts";
import { IconButton } from "../common/buttons.tsx";
import { Empty } from "../common/states.tsx";
import { EvaluateView } from "../evaluate/EvaluateView.tsx";
import { DropTarget } from "../files/DropTarget.tsx";
import { FileList } from "../files/FileList.tsx";
import { HomeLink } from "../home/HomeLink.tsx";
import { HomeView } from "../home/HomeView.tsx";
import { Sessions } from "../sessions/Sessions.tsx";
import { Unattended } from "../sessions/Unattended.tsx";
import { StartPage } from "../start/StartPage.tsx";
import { act, useStore, type State } from "../store.ts";
import { CodexView } from "../supervision/CodexView.tsx";
import { Dialogs } from "./Dialogs.tsx";
import "./shell.css";
import { Explanation } from "./Explanation.tsx";
import { SessionView } from "./SessionView.tsx";
import { Split } from "./Split.tsx";
import { Toolbar } from "./Toolbar.tsx";
import { ViewButton } from "./ViewButton.tsx";

/** Those that stand in place of a session, each with its name in the palette. */
const VIEWS: Partial<Record<State["view"], { name: string; View: ComponentType }>> = {
  codex: { name: "Your Codex threads", View: CodexView },
  home: { name: "My OpenClaw", View: HomeView },
  evaluate: { name: "Evaluate", View: EvaluateView },
};

export function App(): ReactNode {
  const app = useStore((state) => state.app);
  const view = useStore((state) => state.view);
  const error = useStore((state) => state.error);
  useCommands(PART_COMMANDS);
  const trouble = useStore((state) => state.trouble);
  const unreachable = trouble && (
    <div className="notice" role="alert">
      {trouble}
    </div>
  );
  if (!app) return unreachable;
  const { current, file, problem, sessions } = app;
  const other = VIEWS[view];

  return (
    <div className="app">
      <Toolbar status={current} file={file} />
      {(error ?? problem) && (
        <div className="notice error bar" role="alert">
          <span className="grow">{error ?? problem}</span>
          <IconButton icon={X} label="Dismiss" run={() => act("dismissProblem", undefined)} />
        </div>
      )}
      {unreachable}
      <Unattended />
      <Split name="session list" left={{ defaultSize: 230, minSize: 190, maxSize: 400 }}>
        <div className="sidebar">
          <CommandGroup value="Sessions">
            <Sessions sessions={sessions} currentId={current?.id} />
          </CommandGroup>
          <nav className="views" aria-label="Views">
            <HomeLink />
            <ViewButton view="evaluate" label="Evaluate" />
            <ViewButton view="codex" label="Your Codex threads" />
          </nav>
          <CommandGroup value="Files">
            <FileList />
          </CommandGroup>
        </div>
        <main>
          {other ? (
            <CommandGroup value={other.name}>
              <other.View />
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
      <Explanation />
    </div>
  );
}
