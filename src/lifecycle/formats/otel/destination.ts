import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { PartlyRefused, type TelemetrySpan } from "../../domain/telemetry.ts";
import { InputError } from "../../support/errors.ts";
import { Output } from "../../support/output.ts";
import { Collector } from "./collector.ts";
import { sdkSpansOf } from "./sdk-spans.ts";
import { TraceFile, TRACES } from "./trace-file.ts";

/** With the longest texts, this many still fit the 20 MB that a collector takes by default. */
const SPANS_PER_REQUEST = 128;

export interface TraceDestination {
  /** The collector's address, or the file's path. */
  name: string;
  warnings: ReadonlySet<string>;
  /** Resolves with the number of spans, once they are taken. */
  send(traces: TelemetrySpan[], signal?: AbortSignal): Promise<number>;
}

function destinationOf(sink: Collector | TraceFile): TraceDestination {
  return {
    name: sink.name,
    warnings: sink.warnings,
    async send(traces, signal) {
      const spans = sdkSpansOf(traces);
      let refused: PartlyRefused | undefined;
      for (let at = 0; at < spans.length; at += SPANS_PER_REQUEST) {
        await sink.write(spans.slice(at, at + SPANS_PER_REQUEST), signal).catch((error: unknown) => {
          if (!(error instanceof PartlyRefused)) throw error;
          refused ??= error;
        });
      }
      if (refused) throw refused;
      return spans.length;
    },
  };
}

/** `localhost:4318` is an address that lacks its scheme, not a file. */
const isAddress = (target: string): boolean => /^(?:[a-z][a-z\d+.-]+:\/\/|[\w.-]+:\d+(?:\/|$))/i.test(target);

/** `otel-collector` and `example.com/v1/traces` are far likelier to be meant as hosts. */
const mayBeHost = (target: string): boolean =>
  /^\w[\w.-]*(?:\/|$)/.test(target) &&
  !/\.(?:jsonl?|ndjson|otlp|log|txt|out)$/i.test(target) &&
  !existsSync(target.includes("/") ? dirname(target) : target);

/**
 * Runs `work` with the collector or the file that `target` names. A file is added to, or else replaced once the work
 * has succeeded.
 */
export async function withDestination<T>(
  target: string,
  how: "append" | "replace",
  work: (destination: TraceDestination) => Promise<T>,
): Promise<T> {
  if (isAddress(target)) return work(destinationOf(new Collector(target)));
  if (mayBeHost(target))
    throw new InputError(
      `"${target}" could be a collector or a file. Give an address such as http://localhost:4318, or ./${target}`,
    );
  const output = new Output(resolve(target), TRACES);
  async function write(path: string, opening: ReturnType<typeof open>): Promise<T> {
    await using file = await TraceFile.of(output.path, await opening, path);
    return await work(destinationOf(file));
  }
  return how === "append"
    ? write(output.path, output.append())
    : output.replace((draft) => write(draft, open(draft, "a")));
}
