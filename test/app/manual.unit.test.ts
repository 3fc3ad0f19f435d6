import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/folders.ts";

const read = (...path: string[]) => readFileSync(resolve(ROOT, ...path), "utf8");
const pagesIn = (dir: string) => readdirSync(dir).flatMap((name) => (name.endsWith(".md") ? join(dir, name) : []));
const anchorsIn = (page: string) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads to a file, and to a heading in it", () => {
  const broken = [ROOT, join(ROOT, "docs"), join(ROOT, "test")].flatMap(pagesIn).flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? resolve(dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchorsIn(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the reference has every option of the command line", () => {
  const options = (read("src/cli/index.ts") + read("src/cli/options.ts")).match(/(?<=\(\s*")--[a-z-]+/g)!;
  expect(options).toContain("--token-budget");
  expect(options.filter((option) => !read("docs/command-line.md").includes(`\`${option}`))).toEqual([]);
});
