import { setUp } from "./setup/index.js";
import { exitWith, progress, run } from "./setup/shell.js";

await exitWith(() => {
  setUp({ window: true });
  progress("Packaging into dist/");
  run("npm", ["exec", "--", "electron-builder", "--dir", ...process.argv.slice(2)]);
});
