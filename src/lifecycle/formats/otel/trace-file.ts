import { createReadStream, statSync } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { splitLines } from "../../support/lines.ts";
import type { OutputKind } from "../../support/output.ts";
import { parseRecord } from "../../support/values.ts";

// OTLP's file format: one JSON request on each line.

export const TRACES: OutputKind = {
  name: "a file of OTLP traces",
  holds: (start) => /^\s*\{\s*"resourceSpans"/.test(start),
  mode: 0o600,
};

/** Writes each span once, counting those that the file has already. */
export class TraceFile implements AsyncDisposable {
  readonly name: string;
  readonly warnings = new Set<string>();
  readonly #file: FileHandle;
  readonly #earlier = new Set<string>();
  /** A crash or a full disk can leave half a line, which would swallow the next. */
  #isMidLine = false;

  static async of(name: string, file: FileHandle, path: string): Promise<TraceFile> {
    const traces = new TraceFile(name, file);
    if (!statSync(path).isFile()) return traces;
    for await (const line of splitLines(createReadStream(path))) {
      traces.#isMidLine = line !== "" && !parseRecord(line);
      if (!traces.#isMidLine) for (const [id] of line.matchAll(/(?<="spanId":")\w+/g)) traces.#earlier.add(id);
    }
    return traces;
  }

  private constructor(name: string, file: FileHandle) {
    this.name = name;
    this.#file = file;
  }

  async write(spans: ReadableSpan[]): Promise<void> {
    const unwritten = spans.filter((span) => !this.#earlier.has(span.spanContext().spanId));
    if (unwritten.length === 0) return;
    const line = new TextDecoder().decode(JsonTraceSerializer.serializeRequest(unwritten));
    const start = this.#isMidLine ? "\n" : "";
    this.#isMidLine = true;
    await this.#file.appendFile(`${start}${line}\n`);
    this.#isMidLine = false;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#file.close();
  }
}
