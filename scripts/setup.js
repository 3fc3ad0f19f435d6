import { setUp } from "./setup/index.js";
import { exitWith } from "./setup/shell.js";

await exitWith(() => setUp({ window: true }));
