import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "./folders.ts";

/** Runs the built `turnscope serve`, as a user would. */
export async function startServing(home: string, flags: string[] = [], program = join(ROOT, "bin", "turnscope.js")) {
  const usual = { OPENCLAW_STATE_DIR: join(home, "openclaw"), CODEX_HOME: join(home, "their-codex"), HOME: home };
  const child = spawn(process.execPath, [program, "serve", "--port", "0", "--json", ...flags], {
    env: { ...process.env, ...usual, TURNSCOPE_HOME: home },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const printed = JSON.parse(line);
  const stop = async () => (child.kill(), (await exited)[0]);
  return { ...printed, url: new URL(printed.url), stop, [Symbol.asyncDispose]: stop };
}

/** Stands in for `ssh -L`, on another port. */
export async function startTunnel(to: URL) {
  const sockets = new Set<Socket>();
  const target = { port: Number(to.port), isUp: true };
  const server = createServer((near) => {
    if (!target.isUp) return void near.destroy();
    const far = connect(target.port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => undefined));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const drop = () => {
    target.isUp = false;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `http://localhost:${(server.address() as AddressInfo).port}/${to.search}`,
    drop,
    restore: (port = target.port) => void Object.assign(target, { port, isUp: true }),
    [Symbol.dispose]: () => (drop(), void server.close()),
  };
}
