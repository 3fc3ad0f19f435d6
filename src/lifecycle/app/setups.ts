import { isAbsolute } from "node:path";
import { isFileId } from "../analysis/worker/open-files.ts";
import type { Setup } from "../domain/settings/setup.ts";
import { BUILTIN_ENGINES } from "../runtime/engines/index.ts";
import type { SessionManager } from "../runtime/session/manager.ts";
import type { Session } from "../runtime/session/session.ts";
import { checkChange } from "../runtime/session/setup-change.ts";
import { Withdrawn } from "../runtime/session/waiting.ts";
import type { Preferences } from "./preferences.ts";
import type { ViewedFile } from "./viewed-file.ts";

const RECENT_PLUGINS = 8;

interface Surroundings {
  manager: SessionManager;
  preferences: Preferences;
  viewedFile: ViewedFile;
  /** Shows the failure of work that the page no longer waits for. */
  report(error: unknown): void;
}

/** What the user took back has not failed. */
export function unlessWithdrawn(error: unknown): void {
  if (!(error instanceof Withdrawn)) throw error;
}

/** The window's changes of set-up. Each changes a session, and what new sessions start with. */
export class Setups {
  readonly #around: Surroundings;

  constructor(surroundings: Surroundings) {
    this.#around = surroundings;
  }

  /** What shows to be invalid is refused at once. In a busy session, it resolves as soon as the change is waiting. */
  async configure(id: string, change: Partial<Setup>): Promise<void> {
    const { manager, report } = this.#around;
    const session = await manager.open(id);
    const { state } = session.store;
    await checkChange({ ...state, setup: { ...state.setup, ...session.waiting.change } }, change);
    const { isBusy } = session;
    const applied = session
      .configure(change, { strict: false })
      .then(() => this.#keep(session, Object.keys(change) as (keyof Setup)[]), unlessWithdrawn);
    if (isBusy) applied.catch(report);
    else await applied;
  }

  /** After `/engine`. An id that a plugin registers would mean nothing in another session. */
  async keepEngine(session: Session): Promise<void> {
    const { engine } = session.store.setup;
    if (BUILTIN_ENGINES.has(engine)) await this.#keep(session, ["engine"]);
    else if (isAbsolute(engine)) await this.#keep(session, ["engine", "plugins"]);
  }

  /** One rule at a time, so that two in quick succession both hold. */
  async mute(id: string, rule: string, isMuted: boolean): Promise<void> {
    const { manager, preferences, viewedFile } = this.#around;
    const changed = (rules: string[]): string[] => [
      ...rules.filter((each) => each !== rule),
      ...(isMuted ? [rule] : []),
    ];
    if (!isFileId(id)) {
      const session = await manager.open(id);
      await session.setMutedRules(changed(session.store.setup.mutedRules));
    } else if (viewedFile.flags.mutedRules) viewedFile.flags.mutedRules = changed(viewedFile.flags.mutedRules);
    const { setup } = preferences.values;
    await preferences.update({ setup: { ...setup, mutedRules: changed(setup.mutedRules) } });
  }

  /** Keeps a session's plugin in the Engine list. */
  async notePlugin({ store }: Session): Promise<void> {
    const { preferences } = this.#around;
    const { engine } = store.setup;
    const { recentPlugins } = preferences.values;
    if (isAbsolute(engine) && !recentPlugins.includes(engine))
      await preferences.update({ recentPlugins: [engine, ...recentPlugins].slice(0, RECENT_PLUGINS) });
  }

  async #keep(session: Session, keys: (keyof Setup)[]): Promise<void> {
    const { preferences } = this.#around;
    const [defaults, own] = [preferences.values.setup, session.store.setup];
    const kept = Object.fromEntries(keys.map((key) => [key, own[key]]));
    const plugins = { ...defaults.plugins, ...(keys.includes("plugins") && own.plugins) };
    await preferences.update({ setup: { ...defaults, ...kept, plugins } });
    await this.notePlugin(session);
  }
}
