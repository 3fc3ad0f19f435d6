// Loaded into Electron ahead of an app. It runs the script in PROBE in the app's page, prints what it found, and quits.
const { readFileSync } = require("node:fs");
const { monitorEventLoopDelay } = require("node:perf_hooks");
const { app } = require("electron");

const HELPERS = `
  const frame = () => new Promise(requestAnimationFrame);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const until = async (find) => { while (!find()) await frame(); await frame(); return find(); };
  const shown = (selector) => until(() => document.querySelector(selector));
  const call = async (method, request) => JSON.parse(await turnscope.call(method, request)).value;
  let longestTask = 0;
  const watch = () => {
    console.info("watch");
    let last = performance.now();
    setInterval(() => (longestTask = Math.max(longestTask, -last + (last = performance.now()))), 1);
  };`;

const pssOf = ({ pid }) => Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) / 1024;

async function probe(webContents) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  webContents.on("console-message", ({ message }) => message === "watch" && delays.enable());
  const script = `(async () => { ${HELPERS} const value = await (async () => { ${process.env.PROBE} })(); return { value, longestTask }; })()`;
  const found = await webContents.executeJavaScript(script);
  const endedAt = Date.now();
  const megabytes = app.getAppMetrics().reduce((total, each) => total + pssOf(each), 0);
  console.log(JSON.stringify({ ...found, endedAt, megabytes, longestInMain: delays.max / 1e6 }));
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
