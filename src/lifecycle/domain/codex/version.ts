/** The releases that the tests run on: the bundled one, and the one that OpenClaw's Codex plugin pins. */
const TRIED_VERSIONS = ["0.154.0", "0.177.3"];

/** From what `codex --version` prints, or from the user agent that the app-server reports. */
export const versionIn = (text: string): string => /\d+\.\d+\.\d+(?:-[\w.]+)?/.exec(text)?.[0] ?? "unknown";

export function untriedWarning(version: string): string | undefined {
  if (TRIED_VERSIONS.includes(version)) return undefined;
  return `Turnscope has been tried with Codex ${TRIED_VERSIONS.join(" and ")}, and not with ${version}. Requests may be shown as not captured.`;
}

/** Before 0.177, Codex cuts each `additionalContext` value to 4,000 bytes, and drops it when it compacts. */
export function keepsAdditionalContext(version: string): boolean {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major > 0 || minor >= 177;
}
