import { setTimeout as delay } from "node:timers/promises";
import { parseKeyPairsIntoRecord } from "@opentelemetry/core";
import { ProtobufTraceSerializer, type IExportTraceServiceResponse } from "@opentelemetry/otlp-transformer";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { PartlyRefused } from "../../domain/telemetry.ts";
import { withDeadline } from "../../support/async.ts";
import { plural } from "../../support/basics.ts";
import { MEGABYTE } from "../../support/bytes.ts";
import { InputError } from "../../support/errors.ts";
import { MAX_RETRY_WAIT_MS, retryAfterMs } from "../../support/retry-after.ts";
import { parseRecord } from "../../support/values.ts";

// The SDK's exporter cannot be cancelled, and takes any 200 for a success, whatever the answer says.

const PROTOBUF = "application/x-protobuf";
const TIMEOUT_SECONDS = 10;
/** Those that OTLP has a client try again. */
const PASSING_STATUSES = [429, 502, 503, 504];
const RETRY_DELAYS_MS = [1000, 2000];
const MAX_ANSWER_BYTES = MEGABYTE;

async function bodyOf({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_ANSWER_BYTES) throw new Error("its answer is too long to be a collector's");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function answerIn(response: Response): Promise<IExportTraceServiceResponse> {
  const [type = ""] = (response.headers.get("content-type") ?? "").toLowerCase().split(";");
  const body = await bodyOf(response);
  if (type.endsWith("protobuf")) return ProtobufTraceSerializer.deserializeResponse(body);
  const answer = type === "text/html" ? undefined : body.length === 0 ? {} : parseRecord(body.toString());
  if (answer) return { partialSuccess: answer.partialSuccess ?? answer.partial_success } as IExportTraceServiceResponse;
  throw new Error(
    `it answered with ${type === "text/html" ? "a web page" : type || "something else"}, and not as a collector does`,
  );
}

/** A collector's OTLP/HTTP address. */
export class Collector {
  /** Without its query, which may hold a key. */
  readonly name: string;
  /** What it said of spans that it took all the same. */
  readonly warnings = new Set<string>();
  readonly #url: URL;

  constructor(address: string) {
    const url = URL.parse(address);
    if (!url || !/^https?:$/.test(url.protocol))
      throw new InputError(`${address} is not an OTLP/HTTP address, such as http://localhost:4318`);
    if (url.username)
      throw new InputError("Put the collector's credentials in OTEL_EXPORTER_OTLP_HEADERS, not in its address");
    if (url.pathname === "/") url.pathname = "/v1/traces";
    this.#url = url;
    this.name = url.origin + url.pathname;
  }

  async write(spans: ReadableSpan[], signal?: AbortSignal): Promise<void> {
    const { partialSuccess } = await this.#post(spans, signal).catch((error: unknown) => {
      signal?.throwIfAborted();
      // `fetch` says only that it failed, and a connection that fails on every address has only a code.
      const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      const hint = this.#url.port === "4317" ? " Port 4317 is for gRPC; OTLP over HTTP is usually on 4318." : "";
      throw new Error(`${this.name} did not take the traces: ${message || code}.${hint}`);
    });
    const { rejectedSpans, errorMessage, ...spelt } = Object(partialSuccess) as Record<string, unknown>;
    const [rejected, said] = [Number(rejectedSpans ?? spelt.rejected_spans ?? 0), errorMessage ?? spelt.error_message];
    const why = typeof said === "string" && said !== "" ? `: ${said}` : ".";
    if (rejected > 0)
      throw new PartlyRefused(`${this.name} refused ${rejected} of ${plural(spans.length, "span")}${why}`);
    if (said) this.warnings.add(`${this.name} took the traces, and said${why}`);
  }

  async #post(spans: ReadableSpan[], signal?: AbortSignal): Promise<IExportTraceServiceResponse> {
    const { OTEL_EXPORTER_OTLP_HEADERS: common, OTEL_EXPORTER_OTLP_TRACES_HEADERS: own } = process.env;
    const headers = { ...parseKeyPairsIntoRecord(common), ...parseKeyPairsIntoRecord(own), "content-type": PROTOBUF };
    const body = ProtobufTraceSerializer.serializeRequest(spans) as Uint8Array<ArrayBuffer>;
    for (let attempt = 0; ; attempt += 1) {
      // A redirect leads to a sign-in page, or takes the headers to another host.
      const request = { method: "POST", headers, body, redirect: "manual" } as const;
      const response = await fetch(this.#url, { ...request, signal: withDeadline(TIMEOUT_SECONDS, signal) });
      if (response.ok) return answerIn(response);
      await response.body?.cancel();
      const wait = Math.max(RETRY_DELAYS_MS[attempt] ?? Infinity, retryAfterMs(response.headers) ?? 0);
      if (!PASSING_STATUSES.includes(response.status) || wait > MAX_RETRY_WAIT_MS)
        throw new Error(`${response.status} ${response.statusText}`);
      await delay(wait, undefined, { signal });
    }
  }
}
