/** What a request's tokens are spent on, in the order in which a request has them. */
export const TOPIC_KINDS = {
  tool: "Tool schemas",
  codex: "Codex's instructions",
  openclaw: "OpenClaw's instructions",
  plugin: "Plugins' instructions",
  skill: "Skills",
  file: "Workspace files",
  summary: "Summaries",
  conversation: "Conversation",
  "tool-result": "Tool results",
  unexplained: "Unexplained",
  output: "Output",
} as const;
export type TopicKind = keyof typeof TOPIC_KINDS;

export interface Topic {
  kind: TopicKind;
  /** Of a file, a skill or a tool. */
  name?: string;
}

/** The sizes in characters that OpenClaw noted of its instructions. `cutFrom` is that of a file that it cut short. */
export type PromptReport = (Topic & { chars: number; cutFrom?: number })[];

const ONE: Partial<Record<TopicKind, string>> = {
  tool: "Tool",
  skill: "Skill",
  file: "File",
  "tool-result": "Results of",
};

export const describeTopic = ({ kind, name }: Topic): string =>
  name === undefined ? TOPIC_KINDS[kind] : `${ONE[kind] ?? `${TOPIC_KINDS[kind]}:`} ${name}`;

export const keyOfTopic = ({ kind, name }: Topic): string => (name === undefined ? kind : `${kind} ${name}`);
