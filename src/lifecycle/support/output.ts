import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { chmod, mkdir, open, rename, rm, writeFile, type FileHandle } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { causeOf, InputError } from "./errors.ts";
import { startOf } from "./files.ts";

/** Enough for any kind to be told by. */
const TELLING_BYTES = 64 * 1024;

export interface OutputKind {
  /** As in "it is not …". */
  name: string;
  /** Whether a file that is there already is of this kind. */
  holds(start: string, path: string): boolean;
  /** For a file that is new. */
  mode?: number;
}

/**
 * A file that the user has named for us to write. Every such file goes through this, which replaces only an earlier
 * output of the same kind, and only with a whole one. Make it before the work, whose result would otherwise be lost.
 */
export class Output {
  readonly path: string;
  readonly #kind: OutputKind;

  constructor(path: string, kind: OutputKind) {
    this.path = path;
    this.#kind = kind;
    this.#check();
  }

  write(text: string): Promise<void> {
    return this.replace((draft) => writeFile(draft, text));
  }

  /** `fill` writes an empty file, which then takes this one's place. */
  async replace<T>(fill: (draft: string) => Promise<T>): Promise<T> {
    // A pipe or a device, such as /dev/stdout, holds nothing and cannot be replaced.
    if (statSync(this.path, { throwIfNoEntry: false })?.isFile() === false) return (this.#check(), fill(this.path));
    const target = existsSync(this.path) ? realpathSync(this.path) : this.path;
    const draft = `${target}.${process.pid}.tmp`;
    try {
      await this.#naming(mkdir(dirname(target), { recursive: true }));
      await this.#naming(writeFile(draft, "", { flag: "wx", mode: this.#kind.mode }));
      const result = await this.#naming(fill(draft));
      this.#check();
      if (existsSync(target)) await chmod(draft, statSync(target).mode);
      await this.#naming(rename(draft, target));
      return result;
    } finally {
      await rm(draft, { force: true }).catch(() => undefined);
    }
  }

  async append(): Promise<FileHandle> {
    this.#check();
    await this.#naming(mkdir(dirname(this.path), { recursive: true }));
    return this.#naming(open(this.path, "a", this.#kind.mode));
  }

  #check(): void {
    const { path } = this;
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) throw new Error("it is a folder");
      if (stats?.isFile() && stats.size > 0 && !this.#kind.holds(startOf(path, TELLING_BYTES).toString("latin1"), path))
        throw new Error(`it is there already, and is not ${this.#kind.name}. Give another name.`);
      let nearest = resolve(path);
      while (!existsSync(nearest)) nearest = dirname(nearest);
      if (!stats && !statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder`);
      accessSync(nearest, constants.W_OK);
    } catch (error) {
      throw this.#refusal(error);
    }
  }

  /** The system's own words would name the draft. */
  #naming<T>(work: Promise<T>): Promise<T> {
    return work.catch((error: unknown) => {
      throw error instanceof Error && "syscall" in error ? this.#refusal(error) : error;
    });
  }

  #refusal(error: unknown): InputError {
    return new InputError(`${this.path} cannot be written: ${causeOf(error)}`);
  }
}
