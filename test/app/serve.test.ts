import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { expect } from "vitest";
import { WebSocket } from "ws";
import { turnscope } from "../support/cli.ts";
import { ROOT } from "../support/folders.ts";
import { test } from "../support/home.ts";
import { startServing } from "../support/served.ts";

async function get({ port }: URL, path: string, headers = {}, method = "GET") {
  const [response] = await once(request({ host: "127.0.0.1", port, path, headers, method }).end(), "response");
  return (response as IncomingMessage).resume();
}

const cookieFrom = async (url: URL) => (await get(url, url.search.replace("?", "/?"))).headers["set-cookie"]![0];

/** Resolves with the open socket, or with the status that refused it. */
function socketTo({ host }: URL, headers: object, tab = "1"): Promise<any> {
  const socket = new WebSocket(`ws://${host}/socket?tab=${tab}`, { headers: { ...headers } });
  const heard: any[] = [];
  socket.on("message", (data) => heard.push(JSON.parse((data as Buffer).toString())));
  return new Promise((resolve) => {
    socket.on("open", () => resolve(Object.assign(socket, { heard })));
    socket.on("unexpected-response", (_request, response) => resolve(response.resume().statusCode));
  });
}

test("the token is traded for a cookie, and nothing is served without one", async ({ home }) => {
  await using serving = await startServing(home);
  const { url, ssh } = serving;
  expect([url.hostname, ssh]).toEqual(["127.0.0.1", expect.stringContaining(`-L ${url.port}:127.0.0.1:${url.port} `)]);
  const traded = await get(url, `/${url.search}`);
  expect([traded.statusCode, traded.headers.location]).toEqual([303, "/"]);
  const given = await cookieFrom(url);
  expect(given).toMatch(/; HttpOnly; SameSite=Strict$/);
  expect(given).not.toContain(url.searchParams.get("token"));
  const [cookie] = given.split(";");

  const asset = `/assets/${readdirSync(join(ROOT, "out", "renderer", "assets"))[0]}`;
  const statuses = (headers: object, query = "") =>
    Promise.all(
      ["/", asset, "/downloads/1", "/assets/../../../package.json"].map(
        async (path) => (await get(url, path + query, headers)).statusCode,
      ),
    );
  expect(await statuses({ cookie })).toEqual([200, 200, 404, 404]);
  for (const [headers, query] of [[{}], [{}, "?token=wrong"], [{ cookie: `${cookie}0` }]] as const)
    expect(await statuses(headers, query)).toEqual([401, 401, 401, 401]);
  for (const foreign of [
    { host: `other.test:${url.port}` },
    { host: `127.0.0.2:${url.port}` },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ])
    expect(await statuses({ cookie, ...foreign }, url.search)).toEqual([403, 403, 403, 403]);
  expect(await statuses({ cookie, host: "localhost:1", origin: "http://localhost:1" })).toEqual([200, 200, 404, 404]);
  expect((await get(url, "/", { cookie }, "POST")).statusCode).toBe(404);
  expect((await get(url, "/", { cookie })).headers["content-security-policy"]).toContain("frame-ancestors 'none'");

  const { origin } = url;
  const refused = [
    { origin },
    { cookie },
    { cookie, origin: "http://127.0.0.1:1" },
    { cookie, origin: "http://other.test", host: "other.test" },
  ];
  expect(await Promise.all(refused.map((headers) => socketTo(url, headers)))).toEqual([401, 403, 403, 403]);
  expect(await serving.stop()).toBe(0);
});

test("a call that is sent again takes effect once, and tabs and messages are bounded", async ({ home }) => {
  await using serving = await startServing(home);
  const { url } = serving;
  const headers = { cookie: (await cookieFrom(url)).split(";")[0], origin: url.origin };
  const ask = async (socket, id: number, method: string, asked?: object) => {
    socket.send(JSON.stringify({ id, method, request: asked }));
    await expect.poll(() => socket.heard.some((message) => message.id === id)).toBe(true);
    return JSON.parse(socket.heard.find((message) => message.id === id).reply);
  };
  await ask(await socketTo(url, headers), 1, "newSession", { from: "nothing" });
  const again = await socketTo(url, headers);
  await ask(again, 1, "newSession", { from: "nothing" });
  expect((await ask(again, 2, "state")).value.sessions).toHaveLength(1);
  expect(await ask(again, 3, "constructor")).toEqual({ error: "No such call" });

  again.on("error", () => undefined).send(Buffer.alloc(97 * 1024 * 1024));
  expect((await once(again, "close"))[0]).toBe(1009);
  for (let tab = 2; tab <= 33; tab += 1) await socketTo(url, headers, String(tab));
  const [, reason] = await once(await socketTo(url, headers, "34"), "close");
  expect(String(reason)).toContain("32 tabs");
});

test("a container can bind another address, which still takes no other name", async ({ home }) => {
  await using serving = await startServing(home, ["--bind", "127.0.0.2"]);
  const { url } = serving;
  expect((await fetch(url, { redirect: "manual" })).status).toBe(303);
  const [named] = await once(request(url, { headers: { host: "other.test" } }).end(), "response");
  expect(named.resume().statusCode).toBe(403);
  expect(await turnscope(home, ["serve", "--bind", "127.0.0.2", "--port", url.port])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("is in use"),
  });
});
