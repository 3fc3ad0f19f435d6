import { ensureBuild } from "../../scripts/setup/build.js";

/** Vitest and Playwright both run this before any test that uses `out/`. Only Vitest has `onTestsRerun`. */
export default function buildFirst(runner: { onTestsRerun?: (handler: () => void) => void }) {
  ensureBuild();
  runner.onTestsRerun?.(ensureBuild);
}
