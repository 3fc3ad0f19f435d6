import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, type Context, type HrTime } from "@opentelemetry/api";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { NoopSpanProcessor, TracerProvider, type ReadableSpan } from "@opentelemetry/sdk-trace";
import type { Attributes, TelemetrySpan } from "../../domain/telemetry.ts";
import { VERSION } from "../../support/installation.ts";
import { mask } from "../../support/secrets.ts";
import { digestText } from "../../support/values.ts";

/** The SDK would take a small number for one of `performance.now()`. */
const timeOf = (ms: number): HrTime => [Math.floor(ms / 1000), Math.floor((ms % 1000) * 1e6)];

const safe = (text: string): string => mask(text).toWellFormed();

const safeAttributes = (attributes: Attributes): Attributes =>
  Object.fromEntries(
    Object.entries(attributes).map(([name, value]) => [name, typeof value === "string" ? safe(value) : value]),
  );

/** Has the SDK record traces that are already over, and gives back their spans. */
export function sdkSpansOf(traces: TelemetrySpan[]): ReadableSpan[] {
  const ended: ReadableSpan[] = [];
  let digest = "";
  const tracer = new TracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "turnscope" }))
      .merge(detectResources({ detectors: [envDetector] })),
    idGenerator: { generateTraceId: () => digest, generateSpanId: () => digest.slice(16) },
    spanProcessors: [Object.assign(new NoopSpanProcessor(), { onEnd: (span: ReadableSpan) => void ended.push(span) })],
  }).getTracer("turnscope", VERSION);

  function record(own: TelemetrySpan, parent: Context): void {
    digest = digestText(own.key);
    const [startTime, endTime] = [timeOf(own.startedAt), timeOf(Math.max(own.startedAt, own.endedAt))];
    const kind = own.isClient ? SpanKind.CLIENT : SpanKind.INTERNAL;
    const span = tracer.startSpan(
      safe(own.name),
      { kind, startTime, attributes: safeAttributes(own.attributes) },
      parent,
    );
    for (const { name, attributes } of own.events) span.addEvent(name, safeAttributes(attributes), endTime);
    if (own.failure)
      span.setStatus({ code: SpanStatusCode.ERROR, message: own.failure.message && safe(own.failure.message) });
    span.end(endTime);
    for (const child of own.children) record(child, trace.setSpan(parent, span));
  }

  for (const root of traces) record(root, ROOT_CONTEXT);
  return ended;
}
