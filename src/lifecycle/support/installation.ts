import { readFileSync } from "node:fs";
import { findPackageJSON } from "node:module";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

const manifestFile = findPackageJSON(import.meta.url) ?? "package.json";

/** The checkout's folder, whether this runs from source or from the build. */
export const ROOT: string = dirname(manifestFile);
export const VERSION: string = (JSON.parse(readFileSync(manifestFile, "utf8")) as { version: string }).version;

export const defaultHome = (): string => resolve(process.env.TURNSCOPE_HOME || join(homedir(), ".turnscope"));
export const snapshotsDirIn = (home: string): string => join(home, "snapshots");
export const sessionsDirIn = (home: string): string => join(home, "sessions");
