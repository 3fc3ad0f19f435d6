import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { evaluate } from "../../src/lifecycle/workflows/evaluate/evaluate.ts";
import { Lane } from "../../src/lifecycle/workflows/evaluate/lane.ts";

/** On the test's own thread, where the tokenizer is loaded once. */
export const inThisThread = {
  signal: new AbortController().signal,
  startLane() {
    const lane = new Lane();
    const api: any = new Proxy(lane, {
      get: (_lane, name) => name !== "then" && (async (...args) => lane[name](...args)),
    });
    return { api, call: (name, args) => api[name](...args), hasEnded: () => false, stop: async () => {} };
  },
};

export function evaluated(
  home: string,
  paths: string[],
  { setup = {}, ...request }: any = {},
  around = {},
): Promise<any> {
  const whole = { ...DEFAULT_SETUP, ...setup };
  const defaults = { engines: [whole.engine], sweeps: [], pins: [], questions: [] };
  const allow = () => Promise.reject(new Error("It asked to spend"));
  return evaluate(
    { ...defaults, ...request, setup: whole, inputs: paths.map((path) => ({ path })) },
    { home, allow, ...inThisThread, ...around },
  );
}
