import type { ReactElement } from "react";
import { untriedWarning } from "../../lifecycle/domain/codex/version.ts";

export function UntriedCodex({ version }: { version?: string }): ReactElement | undefined {
  const warning = version && untriedWarning(version);
  return warning ? <p className="notice">{warning}</p> : undefined;
}
