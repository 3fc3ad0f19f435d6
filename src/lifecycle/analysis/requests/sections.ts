import type { Topic, TopicKind } from "../../domain/topics.ts";

// Instructions mark their parts only by their headings and tags.

export interface Section extends Topic {
  text: string;
}

const MARKS = {
  file: String.raw`#{2,3} (?:\S*[\\/](?<path>[\w.-]+\.md)|(?<name>[A-Z_]+\.md))$|# (?<agents>AGENTS\.md) instructions`,
  skill: String.raw`[ \t]*<skill>\s*<name>(?<skill>[^<\n]{1,200})</name>|- (?<listed>[\w:.-]{1,200}): .*\((?:file|path): .*\)$`,
  plugin: String.raw`(?<plugin>(?:---\n\n)?OpenClaw plugin-injected system context)`,
  /** What follows the last workspace file or skill. */
  ending: String.raw`(?<ending>## (?:Silent Replies|Runtime|Temporal Context|Messaging|Heartbeats|Memory Recall)$|<!-- /?openclaw|</(?:INSTRUCTIONS|AGENT_\w+|available_skills|\w*(?:workspace|openclaw|skills)\w*)>|### How to use skills)`,
  codex: String.raw`(?<codex><(?:permissions instructions|collaboration_mode|environment_context|\w+_instructions|model_switch)>)`,
  openclaw: String.raw`(?<openclaw>## OpenClaw |<(?:external_)?openclaw_)`,
  rule: String.raw`(?<rule>---$)`,
};
const MARK = new RegExp(`^(?:${Object.values(MARKS).join("|")})`, "gm");

/** Cuts instructions into their workspace files, their skills and the rest, which is `author`'s until a tag says otherwise. */
export function sectionsOf(text: string, author: TopicKind): Section[] {
  const sections: Section[] = [];
  let [topic, from, owner]: [Topic, number, TopicKind] = [{ kind: author }, 0, author];
  function begin(next: Topic, at: number): void {
    if (next.kind === topic.kind && next.name === topic.name) return;
    if (at > from) sections.push({ ...topic, text: text.slice(from, at) });
    [topic, from] = [next, at];
  }
  for (const { index, groups: found = {} } of text.matchAll(MARK)) {
    const [file, skill] = [found.path ?? found.name ?? found.agents, found.skill ?? found.listed];
    // A file and a plugin's block have headings of their own, which say nothing of who wrote what follows.
    if (topic.kind === "plugin" && author !== "plugin") {
      if (found.rule) begin({ kind: owner }, index);
    } else if (file) begin({ kind: "file", name: file }, index);
    else if (found.ending) begin({ kind: owner }, index);
    else if (topic.kind === "file" && !found.codex) continue;
    else if (skill) begin({ kind: "skill", name: skill }, index);
    else if (found.plugin) begin({ kind: "plugin" }, index);
    else if (!found.rule) begin({ kind: (owner = found.codex ? "codex" : "openclaw") }, index);
  }
  return from < text.length ? [...sections, { ...topic, text: text.slice(from) }] : sections;
}

/** Whose some instructions on a Codex thread are, as far as their start tells. */
export const authorOnThread = (role: string, text: string): TopicKind =>
  role === "developer" && !text.startsWith("<") && /openclaw/i.test(text) ? "openclaw" : "codex";
