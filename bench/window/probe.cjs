// Loaded into Electron ahead of an app. It runs the script in PROBE in the app's page, prints what it found, and quits.
// The script in WATCHED follows it under Chromium's tracing.
const { readFileSync, rmSync } = require("node:fs");
const { app, contentTracing } = require("electron");

const HELPERS = `
  const frame = () => new Promise(requestAnimationFrame);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const until = async (find) => { while (!find()) await frame(); await frame(); return find(); };
  const shown = (selector) => until(() => document.querySelector(selector));
  const call = async (method, request) => JSON.parse(await turnscope.call(method, request)).value;`;

const pssOf = ({ pid }) => Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) / 1024;

/** By the clock, so it includes the time in which other processes had the cores. */
function longestTask(events, threadName) {
  const threads = events.filter(({ name, args }) => name === "thread_name" && args.name === threadName);
  const tasks = events.filter(
    ({ pid, tid, dur }) => dur && threads.some((each) => each.pid === pid && each.tid === tid),
  );
  if (tasks.length === 0) throw new Error(`The trace has no task of ${threadName}`);
  return tasks.reduce((longest, { dur }) => Math.max(longest, dur), 0) / 1000;
}

async function watch(work) {
  await contentTracing.startRecording({ included_categories: ["toplevel"] });
  await work();
  const file = await contentTracing.stopRecording();
  const { traceEvents } = JSON.parse(readFileSync(file, "utf8"));
  rmSync(file);
  return { inPage: longestTask(traceEvents, "CrRendererMain"), inMain: longestTask(traceEvents, "CrBrowserMain") };
}

async function probe(webContents) {
  const { PROBE, WATCHED } = process.env;
  const run = (script) => webContents.executeJavaScript(`(async () => { ${HELPERS} ${script} })()`);
  const value = await run(PROBE);
  const endedAt = Date.now();
  const megabytes = app.getAppMetrics().reduce((total, each) => total + pssOf(each), 0);
  const longestTasks = WATCHED && (await watch(() => run(WATCHED)));
  console.log(JSON.stringify({ value, endedAt, megabytes, longestTasks }));
}

app.on("web-contents-created", (_event, webContents) =>
  webContents.once(
    "dom-ready",
    () =>
      void probe(webContents)
        .catch(console.error)
        .finally(() => app.quit()),
  ),
);
