import type { PluginSource } from "../formats/plugin/source.ts";
import { Serial } from "../support/async.ts";
import type { Preferences } from "./preferences.ts";

/** Asks the user once before a plugin's code runs, one question at a time. */
export class Trust {
  readonly #preferences: Preferences;
  readonly #onChange: () => void;
  readonly #questions = new Serial();
  #asking?: { plugin: PluginSource; answer(allow: boolean): void };

  constructor(preferences: Preferences, onChange: () => void) {
    this.#preferences = preferences;
    this.#onChange = onChange;
  }

  get pending(): PluginSource | undefined {
    return this.#asking?.plugin;
  }

  confirm(plugin: PluginSource): Promise<boolean> {
    return this.#questions.run(async () => {
      const { trustedPlugins } = this.#preferences.values;
      if (trustedPlugins.includes(plugin.entry)) return true;
      const allowed = await new Promise<boolean>((answer) => {
        this.#asking = { plugin, answer };
        this.#onChange();
      });
      this.#asking = undefined;
      if (allowed) await this.#preferences.update({ trustedPlugins: [...trustedPlugins, plugin.entry] });
      return allowed;
    });
  }

  answer(allow: boolean): void {
    this.#asking?.answer(allow);
  }
}
