import { open } from "node:fs/promises";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import type { TelemetrySpan } from "../../domain/telemetry.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { sdkSpansOf } from "./sdk-spans.ts";

/** With the longest texts, this many still fit the 20 MB that a collector takes by default. */
const SPANS_PER_REQUEST = 128;

export interface TraceDestination extends AsyncDisposable {
  /** Resolves with the number of spans, once they are taken. */
  send(traces: TelemetrySpan[]): Promise<number>;
}

interface Sink extends AsyncDisposable {
  write(spans: ReadableSpan[]): Promise<void>;
}

/** `localhost:4318` is an address that lacks its scheme, not a file. */
const isAddress = (target: string): boolean => /^(?:[a-z][a-z\d+.-]+:\/\/|[\w.-]+:\d+(?:\/|$))/i.test(target);

function collectorAt(address: string): Sink {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError(`${address} is not an OTLP/HTTP address, such as http://localhost:4318`);
  if (url.pathname === "/") url.pathname = "/v1/traces";
  const exporter = new OTLPTraceExporter({ url: url.href });
  const hint = url.port === "4317" ? " Port 4317 is for gRPC; OTLP over HTTP is usually on 4318." : "";
  return {
    async write(spans) {
      const { error } = await new Promise<{ error?: Error }>((resolve) => exporter.export(spans, resolve));
      if (!error) return;
      // A refusal has its status as its code, and a connection that fails on every address has only a code.
      const { code, message } = error as Error & { code?: string | number };
      const cause = typeof code === "number" ? `${code} ${message}` : message || code;
      throw new Error(`${url.origin}${url.pathname} did not take the traces: ${cause}.${hint}`);
    },
    [Symbol.asyncDispose]: () => exporter.shutdown(),
  };
}

/** OTLP's file format: one JSON request on each line. */
async function fileAt(path: string): Promise<Sink> {
  const file = await open(path, "w", 0o600).catch((error: unknown) => {
    throw new InputError(`The traces cannot be written to ${path}: ${messageOf(error)}`);
  });
  return {
    write: (spans) => file.writeFile(`${new TextDecoder().decode(JsonTraceSerializer.serializeRequest(spans))}\n`),
    [Symbol.asyncDispose]: () => file.close(),
  };
}

/** `target` is a collector's address, or a file to write anew. */
export async function openDestination(target: string): Promise<TraceDestination> {
  const sink = isAddress(target) ? collectorAt(target) : await fileAt(target);
  return {
    async send(traces) {
      const spans = sdkSpansOf(traces);
      for (let at = 0; at < spans.length; at += SPANS_PER_REQUEST)
        await sink.write(spans.slice(at, at + SPANS_PER_REQUEST));
      return spans.length;
    },
    [Symbol.asyncDispose]: () => sink[Symbol.asyncDispose](),
  };
}
