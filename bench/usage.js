import { writeFileSync } from "node:fs";

// Loaded into a command with `--import`, this leaves what it cost in a file.
process.on("exit", () => writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage())));
