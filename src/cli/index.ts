import { existsSync } from "node:fs";
import { Command, CommanderError, Option } from "commander";
import { USAGE_GROUPINGS } from "../lifecycle/domain/calls.ts";
import { SEVERITIES } from "../lifecycle/domain/views/blame.ts";
import { InputError, messageOf } from "../lifecycle/support/errors.ts";
import { VERSION } from "../lifecycle/support/installation.ts";
import type { CheckFlags } from "./check.ts";
import type { CompareFlags } from "./compare.ts";
import type { DoctorFlags } from "./doctor.ts";
import type { EvaluateFlags } from "./evaluate.ts";
import type { ExportFlags } from "./export.ts";
import type { InspectFlags } from "./inspect.ts";
import { amount, collect, portNumber, share, withFileFlags, withModelFlags, withSetupFlags } from "./options.ts";
import type { RunFlags } from "./run.ts";
import type { ScanFlags } from "./scan.ts";
import type { ServeFlags } from "./serve.ts";
import { EXIT, printJson, progress, type OutputFlags } from "./terminal.ts";
import type { TraceFlags } from "./trace.ts";
import type { UsageFlags } from "./usage.ts";
import type { WatchFlags } from "./watch.ts";
import type { Desktop, WindowFlags } from "./window.ts";

function withSessionFlags(command: Command): Command {
  return withSetupFlags(command)
    .option("--engine <id|path>", "legacy, sliding-window, summarizing, or a plugin's folder or entry file")
    .option("--session <id>", "continue a stored session")
    .option("--from <file>", "start from a copy of the history in any file that can be opened");
}

/** Returns the exit status. A command is loaded only to be run, since loading all of them takes as long as some do. */
export async function main(args: string[], desktop: Desktop): Promise<number> {
  let status: number = EXIT.ok;
  const program = new Command("turnscope").version(VERSION).exitOverride().enablePositionalOptions();

  withSessionFlags(program)
    .description("Shows what a context engine does to a Codex conversation. With no command, opens the window.")
    .argument("[file]", "a session, store, export, rollout or recording to open")
    .option("--pair <file>", "with a file: the session's Codex rollout, or the rollout's session")
    .action(async (file: string | undefined, flags: WindowFlags) => {
      if (file !== undefined && !existsSync(file))
        throw new InputError(`${file} is neither a command nor a file. See --help.`);
      const { openWindow } = await import("./window.ts");
      status = await openWindow(file, flags, desktop);
    });
  program.hook("preSubcommand", () => {
    if (Object.keys(program.opts()).length > 0)
      throw new InputError("Put the flags after the command, as in `turnscope run --json`");
  });

  withSessionFlags(program.command("run"))
    .description("run a scenario headless")
    .argument("[scenario]", "a JSON5 file or a bundled scenario's name; by default the demo")
    .action(async (name: string | undefined, flags: RunFlags) => {
      const { runCommand } = await import("./run.ts");
      status = await runCommand(name, flags);
    });

  withSetupFlags(program.command("compare"))
    .description("run a scenario under several set-ups and report side by side")
    .argument("[scenario]", "a JSON5 file, or coding-task (the default), long-chat or japanese")
    .option("--engine <id|path>", "an engine to compare; repeat it. By default legacy and summarizing", collect)
    .option("--setup <file>", "a config to compare; repeat it", collect)
    .option("--session <id>", "use a stored session's prompts as the scenario")
    .option("--from <file>", "start each run from a copy of a session file's history")
    .option("--html <file>", "also write the report as one self-contained page")
    .action(async (name: string | undefined, flags: CompareFlags) => {
      const { compareCommand } = await import("./compare.ts");
      status = await compareCommand(name, flags);
    });

  withSetupFlags(program.command("evaluate"))
    .description("play real sessions through several engines, and report what each forgets and what it costs")
    .argument(
      "[file...]",
      "files or folders that `scan` reads, or stored sessions' ids; by default an invented session",
    )
    .option(
      "--engine <id|path>",
      "an engine to evaluate; repeat it. By default a gateway's own, or the built-in ones",
      collect,
    )
    .option(
      "--sweep <key=v1,v2>",
      "vary tokenBudget, projection, runtime, compaction or a plugin's config key; repeat it",
      collect,
    )
    .option("--session <id|key>", "only this session of OpenClaw's store or folder")
    .option("--pin <text>", "a text that must still be there at the end; repeat it", collect)
    .option("--questions <file>", "a JSON5 list of { ask, expect }, put at the end")
    .addOption(new Option("--offline", "take a config's prices, but not its model").conflicts(["baseUrl", "hosted"]))
    .option(
      "--max-cost <amount>",
      "pay a real model up to this without asking: dollars, or tokens if it has no price",
      amount,
    )
    .option("--apply", "show the recommended change to a gateway's config, ask, and make it")
    .option("--yes", "run a gateway's engines, and make the change with --apply, without asking")
    .option("--min-recall <share>", "exit with 1 if a set-up's recall is lower", share)
    .option("--baseline <file>", "exit with 1 if a set-up does worse than in this earlier --json report")
    .option("--html <file>", "also write the report as one self-contained page")
    .action(async (paths: string[], flags: EvaluateFlags) => {
      const { evaluateCommand } = await import("./evaluate.ts");
      status = await evaluateCommand(paths, flags);
    });

  program
    .command("init")
    .description("start a new engine, with its manifest, test, scenario and CI workflow")
    .argument("<dir>", "a new or an empty folder, whose name becomes the engine's")
    .option("--json", "print one JSON object on stdout")
    .action(async (dir: string, flags: OutputFlags) => {
      const { initCommand } = await import("./init.ts");
      status = await initCommand(dir, flags);
    });

  withSetupFlags(program.command("check"))
    .description("put an engine through the conformance cases")
    .argument("<engine>", "legacy, sliding-window, summarizing, or a plugin's folder or entry file")
    .option("--case <id>", "run only this case; repeat it", collect)
    .option("--junit <file>", "also write the report as JUnit XML")
    .option("--keep", "keep the sessions of the cases that pass, too")
    .addOption(
      new Option("--fail-on <severity>", "the mildest of the engine's findings that fails; by default error").choices(
        SEVERITIES,
      ),
    )
    .option("--baseline <file>", "known failures, which fail nothing")
    .option("--update-baseline", "write this run's failures to the baseline")
    .option("--verbose", "also give all of the plugins' logs, and the findings that are only info")
    .action(async (engine: string, flags: CheckFlags) => {
      const { checkCommand } = await import("./check.ts");
      status = await checkCommand(engine, flags);
    });

  withFileFlags(program.command("inspect"))
    .description("report on an OpenClaw session, store or export, a Codex rollout, or a recording")
    .argument("<file>", "told apart by content; it is only read")
    .option("--pin <text>", "report the compaction that lost this text; repeat it", collect)
    .option("--verbose", "also list every compaction, and the rules that were skipped")
    .action(async (file: string, flags: InspectFlags) => {
      const { inspectCommand } = await import("./inspect.ts");
      status = await inspectCommand(file, flags);
    });

  withFileFlags(program.command("trace"))
    .description("follow a text through a session: where it was first said, when the model had it, and what lost it")
    .argument("<text>", "a name, a path, a number or any other exact text")
    .argument("<file>", "any file that `inspect` opens, or a stored session's id")
    .option("--verbose", "also print each summary whole")
    .action(async (text: string, file: string, flags: TraceFlags) => {
      const { traceCommand } = await import("./trace.ts");
      status = await traceCommand(text, file, flags);
    });

  withFileFlags(program.command("export"))
    .description("write a conversation as one masked recording, or send it to a tracing system")
    .argument("<file>", "any file that `inspect` opens, or a stored session's id")
    .addOption(new Option("--out <file>", "the recording to write").conflicts(["otlp", "content"]))
    .addOption(new Option("--mask <text>", "with --out: mask this too; repeat it").argParser(collect).conflicts("otlp"))
    .option("--otlp <url|file>", "a collector's OTLP/HTTP address, or a file for OTLP JSON lines")
    .option("--content", "with --otlp: send the conversation's text too")
    .action(async (file: string, flags: ExportFlags) => {
      const { exportCommand } = await import("./export.ts");
      status = await exportCommand(file, flags);
    });

  program
    .command("scan")
    .description("examine every session in OpenClaw state folders, Codex homes or any folder, and list the worst first")
    .argument("[dir...]", "only read; by default ~/.openclaw and ~/.codex, or $OPENCLAW_STATE_DIR and $CODEX_HOME")
    .option("--since <age|date>", "only sessions that were active since then, such as 7d or 2026-03-01")
    .option("--until <age|date>", "only sessions that had begun by then")
    .option("--rule <id>", "only this rule's findings, and the sessions that have one; repeat it", collect)
    .option("--mute <id>", "leave out this rule's findings; repeat it", collect)
    .option("--agent <id>", "only this OpenClaw agent's sessions; repeat it", collect)
    .option("--search <text>", "only sessions that hold this text, with where it is")
    .addOption(
      new Option(
        "--fail-on <severity>",
        "exit with 1 on a finding this severe or worse, or on a session that cannot be read",
      ).choices(SEVERITIES),
    )
    .option("--all", "list every session without findings too, as --json always does")
    .option("--json", "print one JSON object on stdout; progress goes to stderr")
    .action(async (folders: string[], flags: ScanFlags) => {
      const { scanCommand } = await import("./scan.ts");
      status = await scanCommand(folders, flags);
    });

  program
    .command("usage")
    .description("add up the tokens and the cost of every model call in the folders that `scan` reads")
    .argument("[dir...]", "only read; by default ~/.openclaw and ~/.codex, or $OPENCLAW_STATE_DIR and $CODEX_HOME")
    .addOption(
      new Option("--by <rows>", "what each row is; `part` says what the requests held")
        .choices(USAGE_GROUPINGS)
        .default("day"),
    )
    .option("--since <age|date>", "only calls since then, such as 7d or 2026-03-01, in local time")
    .option("--until <age|date>", "only calls up to then; a date includes its day")
    .option("--agent <id>", "only this OpenClaw agent's calls; repeat it", collect)
    .option("--all", "list every row and every change, as --json always does")
    .option("--json", "print one JSON object on stdout; progress goes to stderr")
    .action(async (folders: string[], flags: UsageFlags) => {
      const { usageCommand } = await import("./usage.ts");
      status = await usageCommand(folders, flags);
    });

  const alone = (flags: string, description: string): Option =>
    new Option(flags, description).conflicts(
      ["once", "install", "uninstall", "clearTrace"].filter((name) => name !== new Option(flags).attributeName()),
    );
  program
    .command("watch")
    .description("follow a running OpenClaw, and print a line for each turn and finding")
    .argument("[state-dir]", "only read; by default ~/.openclaw, or $OPENCLAW_STATE_DIR")
    .addOption(alone("--once", "report on every session that is there, and end"))
    .addOption(alone("--install", "add the recorder plugin to openclaw.json, for the engine's calls"))
    .addOption(alone("--uninstall", "take the recorder plugin out again"))
    .addOption(alone("--clear-trace", "remove the requests that Codex's trace has gathered"))
    .option("--yes", "make one of those three changes without asking")
    .option("--otlp <url|file>", "also send each turn to a collector's OTLP/HTTP address, or to a file")
    .option("--content", "with --otlp: send the conversation's text too")
    .option("--json", "print JSON lines on stdout or, with any of the flags above, one JSON object")
    .action(async (stateDir: string | undefined, flags: WatchFlags) => {
      const { watchCommand } = await import("./watch.ts");
      status = await watchCommand(stateDir, flags);
    });

  program
    .command("serve")
    .description("show the window's page in a browser, for a gateway on a server or in a container")
    .option("--port <number>", "0 takes any that is free", portNumber, 7878)
    .option("--bind <address>", "in a container, listen on another address than loopback", "127.0.0.1")
    .option("--json", "print one JSON line with the address")
    .action(async (flags: ServeFlags) => {
      const { serveCommand } = await import("./serve.ts");
      status = await serveCommand(flags);
    });

  withModelFlags(program.command("doctor"))
    .description("check the installation")
    .action(async (flags: DoctorFlags) => {
      const { doctorCommand } = await import("./doctor.ts");
      status = await doctorCommand(flags, desktop);
    });

  try {
    await program.parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok;
    const message = messageOf(error);
    if (!(error instanceof CommanderError)) progress(`turnscope: ${message}`);
    if (args.includes("--json")) printJson({ error: message });
    return error instanceof CommanderError || error instanceof InputError ? EXIT.badInput : EXIT.failed;
  }
}
