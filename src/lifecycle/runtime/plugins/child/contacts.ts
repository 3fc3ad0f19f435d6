import { subscribe } from "node:diagnostics_channel";
import { errorMonitor, type EventEmitter } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import type { LogEntry } from "../../../domain/spans.ts";
import { causes, note } from "./link.ts";

// Many engines do their work on a server of their own, and only log its failures.

type Cause = ReturnType<typeof causes.getStore>;
type FetchEvent = { request: { origin: string }; response: { statusCode: number }; error: Error };
type HttpEvent = { request: ClientRequest; response: IncomingMessage; error: Error };

/** A 404 or a 409 is often an answer like any other. */
const isRefusal = (status: number): boolean => status >= 500 || [401, 403, 429].includes(status);

/** Each request's cause, since a reply comes on a socket that an earlier call may have opened. */
const pending = new WeakMap<object, Cause>();

function noteFor(cause: Cause, contact: LogEntry["contact"], message: string): void {
  if (cause) causes.run(cause, () => note({ level: "debug", message, contact }));
}

/** It names only the server, since a path or a query may hold a credential. */
function noteEnd(request: object, server: string, end: number | (Error & { code?: unknown })): void {
  const cause = pending.get(request);
  pending.delete(request);
  if (typeof end === "number") noteFor(cause, isRefusal(end) ? "failed" : "answered", `${server} answered ${end}`);
  else noteFor(cause, "failed", `${server} did not answer: ${typeof end.code === "string" ? end.code : end.name}`);
}

const serverOf = (request: ClientRequest): string => `${request.protocol}//${String(request.getHeader("host"))}`;

function on<Event>(channel: string, listener: (event: Event) => void): void {
  subscribe(channel, (event) => listener(event as Event));
}

/** Logs each HTTP request, connection and program that a plugin's call begins, with how it went. */
export function noteContacts(): void {
  for (const channel of ["undici:request:create", "http.client.request.created"])
    on<{ request: object }>(channel, ({ request }) => pending.set(request, causes.getStore()));
  on<FetchEvent>("undici:request:headers", ({ request, response }) =>
    noteEnd(request, request.origin, response.statusCode),
  );
  on<FetchEvent>("undici:request:error", ({ request, error }) => noteEnd(request, request.origin, error));
  on<HttpEvent>("http.client.response.finish", ({ request, response }) =>
    noteEnd(request, serverOf(request), response.statusCode ?? 0),
  );
  on<HttpEvent>("http.client.request.error", ({ request, error }) => noteEnd(request, serverOf(request), error));

  on<{ socket: EventEmitter }>("net.client.socket", ({ socket }) => {
    const cause = causes.getStore();
    const onError = ({ message }: Error): void => noteFor(cause, "failed", `A connection failed: ${message}`);
    socket.once(errorMonitor, onError).once("connect", () => {
      socket.off(errorMonitor, onError);
      noteFor(cause, "opened", "It opened a connection");
    });
  });
  on("child_process", () => noteFor(causes.getStore(), "opened", "It started a program"));
}
