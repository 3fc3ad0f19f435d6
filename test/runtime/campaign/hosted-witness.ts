import { Model } from "../../../src/lifecycle/runtime/offline-model/model.ts";
import { startHostedService } from "../../support/hosted.ts";

/** The hosted service, reached as with Codex's sign-in, behind as much of a witness as the campaign uses. */
export async function startHostedWitness(home: string) {
  const service = await startHostedService(home);
  const plans: { hold?: Promise<unknown>; cut?: boolean }[] = [];
  service.answer.mockImplementation(async (...args) => {
    const { hold, cut } = plans.shift() ?? {};
    await hold;
    if (cut) service.dropSockets();
    return Model.prototype.answer.apply(service.model, args);
  });
  return {
    get requests() {
      return service.held;
    },
    get last() {
      return { all: JSON.stringify(service.held.at(-1).input) };
    },
    plan: (...next) => void plans.push(...next),
    forgetPlans: () => void plans.splice(0),
    close: service.stop,
  };
}
