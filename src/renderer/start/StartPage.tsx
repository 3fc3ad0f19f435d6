import { Activity, Bug, FolderOpen, Play, Scale, type LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import { CommandGroup, type Command } from "../commands/commands.ts";
import { NEW_ENGINE, OPEN_FILE, RUN_DEMO } from "../commands/file-commands.ts";
import { Button } from "../common/buttons.tsx";
import { SHOW_HOME } from "../home/HomeLink.tsx";
import { attempt, showDialog, update } from "../store.ts";
import "./start.css";

interface Task extends Command {
  icon: LucideIcon;
  about: string;
}

async function debugPlugin(): Promise<void> {
  update({ view: "session" });
  if (await attempt("newSession", { from: "nothing" })) showDialog({ kind: "plugin" });
}

const TASKS: Task[] = [
  {
    label: "See the demo",
    icon: Play,
    about: "A fact that Codex's compaction loses and an engine keeps, and what each costs. It needs no account.",
    run: RUN_DEMO.run,
  },
  {
    label: "Open my OpenClaw",
    icon: Activity,
    about: "Its sessions as they run, what they cost, and what went wrong. The folder is only read.",
    run: SHOW_HOME.run,
  },
  {
    label: "Evaluate engines",
    icon: Scale,
    about: "Play your own sessions through each: what does it forget, and what does it cost?",
    run: () => update({ view: "evaluate" }),
  },
  {
    label: "Debug a plugin",
    icon: Bug,
    about: "Load your engine, step through its turns, and see what the model got.",
    run: () => void debugPlugin(),
  },
  {
    label: "Look into a file",
    icon: FolderOpen,
    about: "A session, a store, a rollout or a recording. You can also drop it on the window.",
    run: OPEN_FILE.run,
  },
];

/** What the window shows while no session is: the things that people come for. */
export function StartPage(): ReactElement {
  return (
    <section className="start" aria-label="Start page">
      <CommandGroup value="Start page">
        <h1>Turnscope</h1>
        <p className="muted">See what the model was given on each turn, what a compaction lost, and why.</p>
        <div className="tasks">
          {TASKS.map(({ icon: Icon, about, label, run }) => (
            <Button key={label} label={label} aria-label={label} aria-description={about} className="task" run={run}>
              <Icon size={20} />
              <strong>{label}</strong>
              <span className="muted">{about}</span>
            </Button>
          ))}
        </div>
        <p className="muted">
          No engine of your own yet? <Button {...NEW_ENGINE} className="link" /> starts one that runs.
        </p>
      </CommandGroup>
    </section>
  );
}
