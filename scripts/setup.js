import { setUp } from "./setup/index.js";
import { exitWith } from "./setup/shell.js";

exitWith(() => setUp({ window: true }));
