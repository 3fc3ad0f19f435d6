import { toUsage, type ModelRequest } from "../lifecycle/domain/requests/responses.ts";
import { Model } from "../lifecycle/runtime/offline-model/model.ts";
import { trackActivity } from "../lifecycle/runtime/plugins/child/activity.ts";
import { runPlugin } from "../lifecycle/runtime/plugins/child/calls.ts";
import { noteContacts } from "../lifecycle/runtime/plugins/child/contacts.ts";
import { asJson, causes } from "../lifecycle/runtime/plugins/child/link.ts";
import type { ProcessOptions, RunningPlugin } from "../lifecycle/runtime/plugins/process.ts";
import type { SharedServices } from "../lifecycle/runtime/session/services.ts";
import type { Remote } from "../lifecycle/support/rpc.ts";
import { deepCopy } from "../lifecycle/support/snapshot.ts";

// What the app keeps in other processes and threads, here in the test's own: so breakpoints, spies and coverage work.

let isBusy: (() => boolean) | undefined;

/** Each side gets copies, as it would through a pipe, and neither runs inside the other's call. */
function asIfRemote<Api extends object>(api: Api): Remote<Api> {
  const methods = Object.entries(api as Record<string, (request: unknown) => unknown>).map(([name, method]) => [
    name,
    async (request: unknown) =>
      asJson(await causes.exit(method, deepCopy(asJson(request, "The request"))), "The result"),
  ]);
  return Object.fromEntries(methods) as Remote<Api>;
}

export function hostInProcess(plugin: unknown, { env, host }: ProcessOptions): RunningPlugin {
  if (!isBusy) noteContacts();
  isBusy ??= trackActivity();
  const running = runPlugin(asIfRemote(host), async () => plugin);
  const { promise: ended, resolve: end } = Promise.withResolvers<Error>();
  const stateDir = env.OPENCLAW_STATE_DIR;

  const handle = {
    api: asIfRemote({
      ...running,
      call(request: Parameters<typeof running.call>[0]) {
        // With each call, since another session may have run in between.
        process.env.OPENCLAW_STATE_DIR = stateDir;
        return Promise.race([running.call(request), ended.then((error) => Promise.reject(error))]);
      },
      isBusy,
    }),
    ended,
    isRunning: true,
    async kill(cause: string) {
      handle.isRunning = false;
      end(new Error(cause));
    },
    killAsStuck: (cause: string): Promise<void> => handle.kill(cause),
  };
  return handle;
}

/** The offline model without its server, so that a test may mock `fetch`. */
export function modelInProcess(): SharedServices["offlineModel"] {
  const model = new Model();
  return {
    address: async () => ({
      baseUrl: "",
      async answer(body) {
        const { items, usage } = await model.answer(body as ModelRequest, {}, "plain");
        const { input_tokens: input, output_tokens: output, input_tokens_details: details } = usage;
        return { items, usage: toUsage({ input, output, cached: details?.cached_tokens }), stopReason: "stop" };
      },
    }),
    setScript: async (cacheKey, script) => model.setScript(cacheKey, script),
    stop: async () => undefined,
  };
}
