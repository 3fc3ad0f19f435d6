import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { nativeLaunch, type Launch } from "../../src/lifecycle/runtime/harness/codex/launch.ts";
import { CodexPool } from "../../src/lifecycle/runtime/harness/codex/pool.ts";
import { writeFiles } from "./folders.ts";

/** A Codex home as a user would have it, in a scratch folder, with clients that are not Turnscope's sessions. */
export function usersCodex(home: string, baseUrl: string) {
  const codexHome = join(home, "users-codex");
  const launch = nativeLaunch(codexHome, join(home, "project"));
  const pool = new CodexPool();
  const servers: ReturnType<typeof spawn>[] = [];

  function setModel(model: string, provider = "mine") {
    const providers = ["mine", "other"].map(
      (name) =>
        `[model_providers.${name}]\nname = "${name}"\nbase_url = "${baseUrl}"\nwire_api = "responses"\nhttp_headers = { x-provider = "${name}" }`,
    );
    const config = [`model = "${model}"`, `model_provider = "${provider}"`, "feedback.enabled = false", ...providers];
    writeFiles(codexHome, { "config.toml": config.join("\n") });
  }
  setModel("gpt-5.5");

  function connect(to: Launch = launch) {
    const lease = pool.lease(to, () => undefined);
    async function thread(params: object = {}) {
      const { id, path } = (await lease.call("thread/start", params)).thread;
      const say = (text: string, onRequest?) =>
        new Promise<void>((resolve, reject) => {
          const onNotification = ({ method }) => method === "turn/completed" && resolve();
          lease.connection.listen(id, { onNotification, onRequest });
          lease.call("turn/start", { threadId: id, input: [{ type: "text", text, text_elements: [] }] }).catch(reject);
        });
      return { id, say, rollout: () => readFileSync(path!) };
    }
    return { ...lease, thread };
  }

  return {
    codexHome,
    setModel,
    connect,
    /** Stores one thread for each list of prompts, and ends the Codex that made them. */
    async store(...conversations: string[][]) {
      const client = connect();
      const threads: Awaited<ReturnType<typeof client.thread>>[] = [];
      for (const prompts of conversations) {
        threads.push(await client.thread());
        for (const prompt of prompts) await threads.at(-1)!.say(prompt);
      }
      await client.release();
      return threads;
    },
    /** Starts an app-server on this home that several clients can share, and returns its address. */
    async listen() {
      const server = spawn(launch.command, [...launch.args, "--listen", "ws://127.0.0.1:0"], {
        env: launch.env,
        cwd: home,
      });
      servers.push(server);
      let said = "";
      while (!/ws:\/\/[\d.]+:\d+/.test(said)) said += String(await once(server.stderr, "data"));
      return /ws:\/\/[\d.]+:\d+/.exec(said)![0];
    },
    async close() {
      await pool.close();
      await Promise.all(servers.filter((server) => server.kill("SIGKILL")).map((server) => once(server, "exit")));
    },
  };
}
