import { isPromise } from "node:util/types";
import { commitsTurns } from "../lifecycle/domain/engine/capabilities.ts";
import type { ContextEngine } from "../lifecycle/domain/engine/contract.ts";
import { ENGINE_METHODS } from "../lifecycle/domain/engine/methods.ts";
import { messageOf } from "../lifecycle/support/errors.ts";
import { mask } from "../lifecycle/support/secrets.ts";
import type { ModelCalls } from "./model-calls.ts";
import { inputOf, Run, type Outcome } from "./runs.ts";
import type { Spool } from "./spool.ts";

const RECORDED: readonly PropertyKey[] = [...ENGINE_METHODS, "dispose"];

type Callable = (this: unknown, ...args: unknown[]) => unknown;

/** An entry of OpenClaw's `pluginRegistry.contextEngines`, which is undocumented. */
export interface Registration {
  factory: Callable;
  owner?: string;
}

interface HostState {
  values?: WeakMap<object, unknown>;
}

/**
 * OpenClaw knows two things by an object's identity: which plugin it belongs to, so that a reload waits for the turn,
 * and whether a `compact` only delegates, which changes its time limit. A stand-in must be known for the same.
 */
function standIn<T extends object>(wrapper: T, original: object): T {
  const host = globalThis as Record<symbol, unknown>;
  const owners = (host[Symbol.for("openclaw.pluginInstanceState")] as HostState | undefined)?.values;
  const delegates = host[Symbol.for("openclaw.runtimeCompactionDelegates")] as WeakSet<object> | undefined;
  if (owners?.has(original)) owners.set(wrapper, owners.get(original));
  if (delegates?.has(original)) delegates.add(wrapper);
  return wrapper;
}

/** Wraps factories in place. Every argument, result and error passes through as the object that it is. */
export class EngineWrapper {
  /** Why OpenClaw passed over the chosen engine the last time. No call then names a session to record that under. */
  bypass?: string;
  /** When OpenClaw last made an engine through a wrapper. */
  madeAt = 0;
  readonly #spool: Spool;
  readonly #modelCalls: ModelCalls;
  readonly #wrapped = new WeakSet<object>();
  /** For one turn, OpenClaw makes both `legacy` and the chosen engine, and gives them one context. */
  readonly #runs = new WeakMap<object, Run>();

  constructor(spool: Spool, modelCalls: ModelCalls) {
    this.#spool = spool;
    this.#modelCalls = modelCalls;
  }

  attach(id: string, registration: Registration): void {
    const { factory, owner } = registration;
    if (this.#wrapped.has(factory)) return;
    const make = (receiver: unknown, args: unknown[]): unknown => {
      const startedAt = (this.madeAt = Date.now());
      const made = (outcome: Outcome): unknown =>
        this.#spool.quietly(() => this.#made({ id, context: args[0], startedAt, isSpare: owner === "core" }, outcome));
      const pass = (output: unknown): unknown => made({ output }) ?? output;
      const fail = (error: unknown): never => {
        made({ error });
        throw error;
      };
      try {
        const engine = Reflect.apply(factory, receiver, args);
        return isPromise(engine) ? engine.then(pass, fail) : pass(engine);
      } catch (error) {
        return fail(error);
      }
    };
    registration.factory = standIn(function (this: unknown, ...args: unknown[]) {
      return make(this, args);
    }, factory);
    this.#wrapped.add(registration.factory);
  }

  /** `legacy` is made for every turn in case it is needed, and is recorded only if it is. */
  #made(making: { id: string; context: unknown; startedAt: number; isSpare: boolean }, outcome: Outcome): unknown {
    const { id, startedAt, isSpare } = making;
    const context = Object(making.context) as object;
    const run = this.#runs.get(context) ?? new Run(this.#spool);
    this.#runs.set(context, run);
    if ("error" in outcome) {
      this.bypass = mask(`the factory of ${id} threw "${messageOf(outcome.error)}"`);
      return void run.start("engine", { id }, undefined, startedAt)(outcome);
    }
    const engine = outcome.output as Record<PropertyKey, unknown>;
    if (Object(engine) !== engine) return undefined;

    const endedAt = Date.now();
    let isNoted = false;
    const note = (): void => {
      isNoted = true;
      const methods = ENGINE_METHODS.filter((name) => typeof engine[name] === "function");
      run.start("engine", { id }, undefined, startedAt)({ output: { info: engine.info, methods } }, endedAt);
    };
    if (!isSpare) this.#spool.quietly(note);
    return this.#observed(engine, (name, params) => {
      if (!isNoted && name === "dispose") return undefined;
      if (!isNoted) note();
      if (name === "assemble" && !isSpare) this.bypass = undefined;
      if (name === "dispose" && !run.hasSession && !commitsTurns(engine as unknown as ContextEngine))
        this.bypass = `${id} lacks commitTurn or the durable markers in info.transcriptSemantics`;
      return run.start(name, name === "dispose" ? {} : inputOf(params), params);
    });
  }

  #observed(
    engine: object,
    begin: (name: string, params: unknown) => ((outcome: Outcome) => void) | undefined,
  ): object {
    const call = (name: PropertyKey, method: Callable, args: unknown[], onEnd: () => void): unknown => {
      const finish = RECORDED.includes(name) ? this.#spool.quietly(() => begin(String(name), args[0])) : undefined;
      const end = (outcome: Outcome): void => {
        onEnd();
        this.#spool.quietly(() => finish?.(outcome));
      };
      try {
        // The engine itself is `this`, or its private fields would be out of reach.
        const result = Reflect.apply(method, engine, args);
        if (!isPromise(result)) end({ output: result });
        else if (finish) {
          result.then(
            (output) => end({ output }),
            (error: unknown) => end({ error }),
          );
        }
        return result;
      } catch (error) {
        end({ error });
        throw error;
      }
    };
    const methods = new Map<PropertyKey, { method: unknown; wrapper: Callable }>();
    const get = (name: PropertyKey): unknown => {
      const method: unknown = Reflect.get(engine, name);
      if (typeof method !== "function" || name === "constructor") return method;
      if (methods.get(name)?.method !== method) {
        const wrapper: Callable = (...args) =>
          this.#modelCalls.duringEngineCall(args[0], (onEnd) => call(name, method as Callable, args, onEnd));
        methods.set(name, { method, wrapper: standIn(wrapper, method) });
      }
      return methods.get(name)?.wrapper;
    };
    // A proxy of a frozen engine would have to give out its very methods, so this one stands on a blank.
    const handler: ProxyHandler<object> = {
      get: (_blank, name) => get(name),
      set: (_blank, name, value) => Reflect.set(engine, name, value),
      has: (_blank, name) => Reflect.has(engine, name),
      deleteProperty: (_blank, name) => Reflect.deleteProperty(engine, name),
      ownKeys: () => Reflect.ownKeys(engine),
      getPrototypeOf: () => Reflect.getPrototypeOf(engine),
      getOwnPropertyDescriptor(_blank, name) {
        const own = Reflect.getOwnPropertyDescriptor(engine, name);
        return own && { value: get(name), enumerable: own.enumerable, writable: true, configurable: true };
      },
    };
    return standIn(new Proxy({}, handler), engine);
  }
}
