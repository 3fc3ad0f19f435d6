// What tests have the model say, and how they read what came back to it.

export const PIXEL = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
} as const;

export const ours = (name: string, args: object = {}) => ({ call: { name, namespace: "openclaw", args } });
export const shell = (cmd: string) => ({ call: { name: "exec_command", args: { cmd, login: false } } });
export const escalated = (cmd: string) => ({
  call: {
    name: "exec_command",
    args: { cmd, login: false, sandbox_permissions: "require_escalated", justification: "It must write." },
  },
});

/** What the model was told that its last tool call returned. */
export function lastOutput({ body }) {
  const { output } = body.input.findLast(({ type }) => type.endsWith("call_output"));
  return typeof output === "string" ? output : JSON.stringify(output);
}
