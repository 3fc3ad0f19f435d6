import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ROOT, writeFiles } from "../../support/folders.ts";
import { startModel } from "../model.ts";
import { probingConfig } from "./config.ts";
import { dir, startGateway } from "./gateway.ts";

// A gateway as in OpenClaw's image: another user, who sees the state folder under another path. A mount namespace
// stands in for the container. Only a real root can become another user.

const [THEIRS, USER] = ["/home/node/.openclaw", "1000"];
const state = join(dir, "volume");
const inNamespace = (script: string, ...args: string[]) => ["unshare", "--mount", "sh", "-ec", script, "sh", ...args];

const CONTAINER = inNamespace(
  `cd "$1"; exec 3<"$2"; mount -t tmpfs none /home; mkdir -p ${THEIRS} /home/app /home/tmp; cat <&3 >/home/run; chmod +x /home/run
   mount --no-canonicalize --bind volume ${THEIRS}; mount --no-canonicalize --bind . /home/app; mount --bind /home/tmp /tmp
   chown ${USER} /home/node /home/tmp; cd /home/node; shift 2
   exec setpriv --reuid ${USER} --regid ${USER} --clear-groups /home/run /home/app/node_modules/openclaw/openclaw.mjs "$@"`,
  dir,
  process.execPath,
);
const ENVIRONMENT = {
  HOME: "/home/node",
  TMPDIR: "/tmp",
  OPENCLAW_STATE_DIR: undefined,
  NODE_COMPILE_CACHE: undefined,
};
const TURNSCOPE = [process.execPath, join(ROOT, "bin", "turnscope.js")];

function onReadOnlyMount(...args: string[]) {
  const [command, ...rest] = inNamespace(
    `mount --bind -o ro "$1" /mnt; shift; exec "$@"`,
    state,
    ...TURNSCOPE,
    ...args,
  );
  return spawnSync(command, rest, { encoding: "utf8" });
}

if (readFileSync("/proc/self/uid_map", "utf8").trim().endsWith(" 1")) console.error("The container's case needs root.");
else {
  using model = await startModel({ counts: true });
  const { models, agents, ...config } = probingConfig(THEIRS, model.baseUrl);
  const main = { workspace: `${THEIRS}/workspace`, agentDir: `${THEIRS}/moved` };
  rmSync(state, { recursive: true, force: true });
  writeFiles(state, {
    "openclaw.json": {
      ...config,
      models: { ...models, providers: { local: models.providers.local } },
      agents: { ...agents, entries: { main } },
      plugins: { slots: { memory: "none" } },
    },
  });
  execFileSync("chown", ["-R", `${USER}:${USER}`, state]);
  {
    await using gateway = await startGateway(ENVIRONMENT, CONTAINER);
    await gateway.say("agent:main:one", "Q1");
  }

  assert.match(onReadOnlyMount("watch", "/mnt", "--install", "--yes").stderr, /its disk is read-only/);
  execFileSync(TURNSCOPE[0], [TURNSCOPE[1], "watch", state, "--install", "--yes"]);
  await using gateway = await startGateway(ENVIRONMENT, CONTAINER);
  await gateway.say("agent:main:one", "Q2");
  await delay(5000);
  const { layers, sessions, unreadable } = JSON.parse(onReadOnlyMount("watch", "/mnt", "--once", "--json").stdout);
  const { events } = JSON.parse(onReadOnlyMount("trace", "Q2", "/mnt", "--json").stdout);
  console.log({ recorder: layers[1], turns: sessions[0]?.turns, events });
  assert.deepEqual([layers[1].state, sessions[0].turns, unreadable, events[0].evidence], ["on", 2, [], "captured"]);
}
