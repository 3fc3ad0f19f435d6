/** How OpenClaw and Codex head a workspace file in their instructions. */
const HEADING = /^(?:#{2,3} (?:\S*[\\/])?([\w.-]+\.md)|# (AGENTS\.md) instructions.*)$/gm;
/** What they go on with after the last. */
const ENDING =
  /^(?:## (?:Silent Replies|Runtime|Temporal Context|Messaging|Heartbeats)$|<!-- \/?openclaw|<\/(?:INSTRUCTIONS|AGENT_\w+|\w*(?:workspace|openclaw)\w*)>)/im;

/** The file that a place in some instructions was taken from, if any. */
export function workspaceFileAt(instructions: string, at: number): string | undefined {
  const before = instructions.slice(0, at);
  const heading = [...before.matchAll(HEADING)].at(-1);
  return heading && !ENDING.test(before.slice(heading.index)) ? (heading[1] ?? heading[2]) : undefined;
}
