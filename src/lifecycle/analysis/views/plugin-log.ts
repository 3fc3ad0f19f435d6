import type { LogEntry } from "../../domain/spans.ts";
import { sum } from "../../support/basics.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { pluginLogsIn } from "../findings/plugin-logs.ts";
import { kindOfMessage } from "../findings/wording.ts";

export interface LogLine extends Pick<LogEntry, "level" | "message"> {
  plugin: string;
  /** How many lines it stands for, which differ in their numbers at most. */
  count: number;
}

export interface PluginLog {
  logs: LogLine[];
  /** What plugins asked for, which OpenClaw has and Turnscope does not. */
  lacking: string[];
}

export const isAlarming = ({ level }: LogLine): boolean => level === "warn" || level === "error";

export function foldLines(lines: LogLine[]): LogLine[] {
  const kinds = Map.groupBy(lines, ({ plugin, level, message }) => [plugin, level, kindOfMessage(message)].join());
  return [...kinds.values()].map((repeats) => ({
    ...(repeats[0] as LogLine),
    count: sum(repeats, ({ count }) => count),
  }));
}

/** The warnings and errors, with their repeats folded; or `all` lines, in order. */
export function pluginLogOf(conversation: Conversation, { all }: { all: boolean }): PluginLog {
  const entries = pluginLogsIn(conversation).map(({ input }) => input);
  const lines = entries
    .filter(({ lacks }) => all || !lacks)
    .map(({ source: plugin = "", level, message }) => ({ plugin, level, message, count: 1 }));
  return {
    logs: all ? lines : foldLines(lines.filter(isAlarming)),
    lacking: [...new Set(entries.flatMap(({ lacks }) => lacks ?? []))],
  };
}
