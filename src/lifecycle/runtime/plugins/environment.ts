import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";

const ALWAYS_PASSED = ["PATH", "LANG", "LC_ALL", "TZ", "SystemRoot", "PATHEXT", "ComSpec"];
const MAX_STATE_BYTES = 8192 * MEGABYTE;

/**
 * Gives a plugin its own home, state and temporary folders under `dir`, and only the variables that it was granted.
 * That keeps it from the user's real OpenClaw state by accident. It is not a sandbox.
 */
export async function prepareEnvironment(
  dir: string,
  granted: string[],
  stateFrom?: string,
): Promise<NodeJS.ProcessEnv> {
  const [home, temp] = [join(dir, "home"), join(dir, "tmp")];
  // Some plugins ignore OPENCLAW_STATE_DIR and write to ~/.openclaw, so the two are one folder.
  const state = join(home, ".openclaw");
  await mkdir(home, { recursive: true });
  if (stateFrom && !existsSync(state)) await copyState(stateFrom, state);
  for (const folder of [state, temp]) await mkdir(folder, { recursive: true });

  return {
    ...Object.fromEntries([...ALWAYS_PASSED, ...granted].map((name) => [name, process.env[name]])),
    HOME: home,
    USERPROFILE: home,
    TMPDIR: temp,
    TEMP: temp,
    TMP: temp,
    OPENCLAW_STATE_DIR: state,
    // lossless-claw logs to the system's /tmp whatever TMPDIR says.
    LCM_LOG_FILE: join(temp, "lossless-claw.log"),
    ELECTRON_RUN_AS_NODE: "1",
  };
}

/** Links are followed, so that no path in the copy leads back into the original. */
async function copyState(from: string, to: string): Promise<void> {
  const partial = `${to}.partial`;
  let bytes = 0;
  const filter = async (path: string): Promise<boolean> => {
    const stats = await stat(path).catch(() => undefined);
    bytes += stats?.size ?? 0;
    if (bytes > MAX_STATE_BYTES)
      throw new InputError(`${from} is larger than the limit of ${MAX_STATE_BYTES / MEGABYTE} MB`);
    return Boolean(stats?.isFile() || stats?.isDirectory());
  };
  try {
    await cp(from, partial, { recursive: true, dereference: true, filter });
    await rename(partial, to);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}
