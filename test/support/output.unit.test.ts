import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Output } from "../../src/lifecycle/support/output.ts";
import { write } from "./histories.ts";
import { test } from "./home.ts";

const NOTE = { name: "a note", holds: (start: string) => start.startsWith("note") };

test("an output is replaced only by a whole one, and keeps its link and its mode", async ({ home }) => {
  const [file, link] = [write(home, "file", "note 1"), join(home, "link")];
  chmodSync(file, 0o640);
  symlinkSync(file, link);
  const output = new Output(link, NOTE);
  const failing = output.replace(async (draft) => {
    writeFileSync(draft, "no");
    throw new Error("Stopped");
  });
  await expect(failing).rejects.toThrow("Stopped");
  expect([readFileSync(file, "utf8"), readdirSync(home)]).toEqual(["note 1", ["file", "link"]]);

  await output.write("note 2");
  expect(readFileSync(file, "utf8")).toBe("note 2");
  expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o640]);
});

test("a file of another kind stays, also one that appeared during the work", async ({ home }) => {
  const output = new Output(join(home, "file"), NOTE);
  write(home, "file", "mine");
  await expect(output.write("note")).rejects.toThrow("it is there already, and is not a note");
  await expect(output.append()).rejects.toThrow("is not a note");
  expect(readFileSync(output.path, "utf8")).toBe("mine");
  expect(() => new Output(home, NOTE)).toThrow("it is a folder");
  expect(() => new Output(join(home, "file", "in"), NOTE)).toThrow("cannot be written");
});
