import { join } from "node:path";
import type { InstructionPart } from "../../domain/turn/prepared.ts";
import { messageOf } from "../../support/errors.ts";
import { findPath, listFolder, readWorkspaceText } from "./files.ts";
import { catalogLine, skillFiles } from "./skills.ts";

/** AGENTS.md is not among them: Codex loads it itself, as a project doc. */
const PROFILE_FILES = ["SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md"];
const MEMORY_FILES = ["BOOTSTRAP.md", "MEMORY.md"];

export interface WorkspaceRequest {
  workspace: string;
  lightweight: boolean;
  hasMemoryTools: boolean;
  /** Whether the runtime loads AGENTS.md on its own. */
  loadsProjectDocs: boolean;
  warn(message: string): void;
}

export interface WorkspaceContext {
  /** A part may be empty. */
  instructions: InstructionPart[];
  /** What goes before the prompt. May be empty. */
  input: string;
  /** The path of HEARTBEAT.md, if it has more in it than headings. */
  heartbeatFile?: string;
}

/** What the agent's workspace adds to a turn. A file that cannot be read is left out, with a warning. */
export async function workspaceContext(request: WorkspaceRequest): Promise<WorkspaceContext> {
  const { workspace, lightweight, hasMemoryTools, loadsProjectDocs } = request;
  const paths = await listFolder(workspace);
  const leftOut =
    (path: string) =>
    (error: unknown): string => {
      request.warn(`${path} was left out: ${messageOf(error)}`);
      return "";
    };
  async function read(names: string[]): Promise<{ path: string; text: string }[]> {
    const present = names.flatMap((name) => findPath(paths, name) ?? []);
    const files = present.map(async (path) => ({
      path,
      text: (await readWorkspaceText(workspace, path).catch(leftOut(path))).trim(),
    }));
    return (await Promise.all(files)).filter(({ text }) => text !== "");
  }

  const [tasks] = await read(["HEARTBEAT.md"]);
  const heartbeatFile = tasks && /^(?!\s*#).*[\p{L}\p{N}]/mu.test(tasks.text) ? join(workspace, tasks.path) : undefined;
  if (lightweight) return { instructions: [], input: "", heartbeatFile };

  const profile = await read(loadsProjectDocs ? PROFILE_FILES : ["AGENTS.md", ...PROFILE_FILES]);
  const memory = await read(MEMORY_FILES);
  const skillsFolder = findPath(paths, "skills");
  const skills = skillsFolder ? await skillFiles(workspace, skillsFolder) : [];
  const catalog = await Promise.all(skills.map((path) => catalogLine(workspace, path).catch(leftOut(path))));
  const pointers = hasMemoryTools ? memory.map(({ path }) => `- ${path}`) : [];

  return {
    instructions: [
      {
        source: "profile",
        text: headed("These workspace files say who you are and whom you work for.", profile.map(quote)),
      },
      {
        source: "skills",
        text: headed("When one of these skills fits the task, read its file and follow it.", catalog),
      },
      {
        source: "memory",
        text: headed("These files are not quoted here. Consult them with memory_search and memory_get.", pointers),
      },
    ],
    input:
      hasMemoryTools || memory.length === 0
        ? ""
        : `<workspace_files>\n${memory.map(quote).join("\n")}</workspace_files>`,
    heartbeatFile,
  };
}

const quote = ({ path, text }: { path: string; text: string }): string => `## ${path}\n${text}\n`;

function headed(heading: string, lines: string[]): string {
  const body = lines.filter(Boolean).join("\n").trim();
  return body && `${heading}\n\n${body}`;
}
