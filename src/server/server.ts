import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Server } from "node:http";
import { join } from "node:path";
import { serve, upgradeWebSocket } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { WebSocketServer, type WebSocket } from "ws";
import { z } from "zod";
import { Application } from "../lifecycle/app/application.ts";
import { fileRequestShape } from "../lifecycle/app/preferences.ts";
import { InputError, messageOf, toErrorData } from "../lifecycle/support/errors.ts";
import { ROOT } from "../lifecycle/support/installation.ts";
import { newToken, portOf } from "../lifecycle/support/loopback.ts";
import { parseRecord } from "../lifecycle/support/values.ts";
import { MAX_MESSAGE_BYTES, SOCKET_PATH, TOO_MANY_TABS } from "../preload/socket.ts";
import { Downloads } from "./downloads.ts";
import { guard } from "./guard.ts";
import { Tab } from "./tab.ts";

const MAX_TABS = 32;
const MAX_CONNECTIONS = 128;
const REQUEST_TIMEOUT_MS = 10_000;
const PAGE_DIR = join(ROOT, "out", "renderer");

const openShape = z.object({ sessionId: z.string().optional(), file: fileRequestShape.optional() }).catch({});

export interface Serving extends AsyncDisposable {
  port: number;
  token: string;
}

/** The page's own policy, but that it may open its socket. */
const pageText = (): string =>
  readFileSync(join(PAGE_DIR, "index.html"), "utf8").replace("default-src 'none';", "$& connect-src 'self';");

/** Shows the window's page in a browser. */
export async function startServer(home: string, { port, bind }: { port: number; bind: string }): Promise<Serving> {
  await using held = new AsyncDisposableStack();
  const [token, page, tabs] = [newToken(), pageText(), new Map<string, Tab>()];
  const application = held.adopt(new Application(home), (each) => each.close());
  const downloads = held.use(new Downloads(home));

  function tabFor(id: string, open: string): Tab | undefined {
    if (!tabs.has(id) && tabs.size >= MAX_TABS)
      void tabs
        .values()
        .find(({ isConnected }) => !isConnected)
        ?.end();
    if (!tabs.has(id) && tabs.size < MAX_TABS)
      tabs.set(
        id,
        new Tab(application, openShape.parse(parseRecord(open)), { downloads, onEnd: () => tabs.delete(id) }),
      );
    return tabs.get(id);
  }

  const routes = new Hono()
    .use(secureHeaders({ contentSecurityPolicy: { frameAncestors: ["'none'"] }, strictTransportSecurity: false }))
    .use(guard(token, bind))
    .get("/", (context) => context.html(page, 200, { "cache-control": "no-store" }))
    .get("/assets/*", serveStatic({ root: PAGE_DIR }))
    .get("/downloads/:id", (context) => downloads.responseTo(context.req.param("id")) ?? context.notFound())
    .get(
      SOCKET_PATH,
      upgradeWebSocket(({ req }) => ({
        onOpen(_event, socket) {
          const tab = tabFor(req.query("tab") ?? "", req.query("open") ?? "");
          if (tab) tab.connect(socket.raw as WebSocket);
          else socket.close(TOO_MANY_TABS, `Turnscope serves ${MAX_TABS} tabs at once. Close one.`);
        },
      })),
    );

  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const server = serve({
    fetch: routes.fetch,
    port,
    hostname: bind,
    websocket: { server: sockets },
    // The rest of this process must keep Node's own.
    overrideGlobalObjects: false,
    serverOptions: {
      requestTimeout: REQUEST_TIMEOUT_MS,
      headersTimeout: REQUEST_TIMEOUT_MS,
      connectionsCheckingInterval: 1000,
    },
  }) as Server;
  server.maxConnections = MAX_CONNECTIONS;
  await once(server, "listening").catch((error: unknown) => {
    const isTaken = toErrorData(error).code === "EADDRINUSE";
    throw new InputError(
      isTaken ? `Port ${port} is in use. Give another with --port.` : `Cannot listen on ${bind}: ${messageOf(error)}`,
    );
  });
  held.defer(async () => {
    server.close().closeAllConnections();
    await Promise.all([...tabs.values()].map((tab) => tab.end()));
  });
  const serving = held.move();
  return { port: portOf(server), token, [Symbol.asyncDispose]: () => serving.disposeAsync() };
}
