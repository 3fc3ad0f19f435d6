import { once } from "node:events";
import { hostname, userInfo } from "node:os";
import { defaultHome } from "../lifecycle/support/installation.ts";
import { isLoopback } from "../server/guard.ts";
import { startServer } from "../server/server.ts";
import { catchInterruption, EXIT, type OutputFlags } from "./terminal.ts";

export interface ServeFlags extends OutputFlags {
  port: number;
  bind: string;
}

export async function serveCommand({ json, ...where }: ServeFlags): Promise<number> {
  const interrupted = catchInterruption();
  await using serving = await startServer(defaultHome(), where);
  const { port, token } = serving;
  const isEverywhere = ["0.0.0.0", "::"].includes(where.bind);
  const address = isEverywhere ? "127.0.0.1" : where.bind.replace(/^.*:.*$/, "[$&]");
  const url = `http://${address}:${port}/?token=${token}`;
  const ssh = `ssh -N -L ${port}:${address}:${port} ${loginName()}${hostname()}`;
  const lines = [
    `Turnscope is at ${url}`,
    isLoopback(where.bind)
      ? `From another machine, run this there first: ${ssh}`
      : `It listens on ${where.bind} without TLS. Publish the port only on the host's loopback.`,
    "Whoever has that address can read files and run plugins as you. Ctrl+C stops it.",
  ];
  // `print` would mask the token.
  console.log(json ? JSON.stringify({ version: 1, url, ssh }) : lines.join("\n"));
  if (!interrupted.aborted) await once(interrupted, "abort");
  return EXIT.ok;
}

/** A container's user may have no name. */
function loginName(): string {
  try {
    return `${userInfo().username}@`;
  } catch {
    return "";
  }
}
