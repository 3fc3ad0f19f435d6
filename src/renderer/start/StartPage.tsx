import { Activity, Bug, Eye, FolderOpen, Play, Scale, type LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import type { UsualFolder } from "../../lifecycle/formats/index/status.ts";
import { formatTime, plural } from "../../lifecycle/support/basics.ts";
import { CommandGroup, type Command } from "../commands/commands.ts";
import { NEW_ENGINE, OPEN_FILE, reopening, RUN_DEMO } from "../commands/file-commands.ts";
import { Button } from "../common/buttons.tsx";
import { WhenReady } from "../common/states.tsx";
import { nameOf } from "../files/paths.ts";
import { useOnce } from "../queries.ts";
import { attempt, showDialog, update } from "../store.ts";
import { WATCH_OPENCLAW } from "../watch/WatchLink.tsx";
import "./start.css";

const NEWEST_FILES = 3;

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
    label: "Watch my OpenClaw",
    icon: Eye,
    about: "Follow its sessions as they run, and hear of a fault when it happens.",
    run: WATCH_OPENCLAW.run,
  },
  {
    label: "Check my sessions' health",
    icon: Activity,
    about: "Scan every session for what went wrong, the worst first.",
    run: () => update({ view: "health" }),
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

/** What the window shows while no session is: the things that people come for, and what this machine has. */
export function StartPage(): ReactElement {
  const folders = useOnce("usualFolders", undefined);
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
        <h2>On this machine</h2>
        <WhenReady loaded={folders}>{(all) => all.map((each) => <Found key={each.name} folder={each} />)}</WhenReady>
      </CommandGroup>
    </section>
  );
}

function Found({ folder: { name, path, total, files } }: { folder: UsualFolder }): ReactElement {
  return (
    <section className="found" aria-label={`Found of ${name}`}>
      <p>
        <strong>{name}</strong>: {total === 0 ? "no sessions" : plural(total, "file")} in <code>{path}</code>{" "}
        {total > NEWEST_FILES && (
          <Button label={`Browse ${name}'s files`} className="link" run={() => showDialog({ kind: "browse" })} />
        )}
      </p>
      {files.slice(0, NEWEST_FILES).map(({ path: file, firstPrompt, formatName, modifiedAt }) => {
        const title = firstPrompt || nameOf(file);
        return (
          <Button key={file} {...reopening({ path: file, title })} className="line" title={file}>
            <span className="clip grow">{title}</span>
            <small className="muted">
              {formatName} · {formatTime(modifiedAt)}
            </small>
          </Button>
        );
      })}
    </section>
  );
}
