import { SessionReader } from "../../src/lifecycle/workflows/scan/reader.ts";

/** A reader as a worker offers it. From the call for which `ends` holds, it answers no more. */
export function onThisThread(ends = (_argument) => false): any {
  const reader = new SessionReader();
  let hasEnded = false;
  const call = async (method, args) => {
    if ((hasEnded ||= ends(args[0]))) throw new Error("It ended");
    return reader[method](...args);
  };
  const api = new Proxy(
    {},
    { get: (_api, method) => (method === "then" ? undefined : (...args) => call(method, args)) },
  );
  return { api, call, hasEnded: () => hasEnded, stop: async () => undefined };
}
