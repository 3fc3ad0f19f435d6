import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import fc from "fast-check";
import { expect } from "vitest";
import { inspect } from "../../src/lifecycle/app/commands/inspect.ts";
import { imageSizesIn } from "../../src/lifecycle/domain/sized.ts";
import { requireRegularFile } from "../../src/lifecycle/formats/detect.ts";
import { imageBytesIn, withoutImages } from "../../src/lifecycle/formats/index/inline-images.ts";
import { event, item, jsonl, rollout, said, task, write } from "../support/histories.ts";
import { test } from "../support/home.ts";

const MB = 2 ** 20;
const urlOf = (bytes: number) => `data:image/png;base64,${"A".repeat(bytes)}`;

test("a compaction whose images put it over a line's limit is read, and the bytes are accounted for", async ({
  home,
}) => {
  const photo = (bytes: number) => {
    const prompt = item("user", "What is this?", "u1");
    return { ...prompt, content: [...prompt.content, { type: "input_image", image_url: urlOf(bytes) }] };
  };
  const lines = [
    ...task(said("user", "Hello."), said("assistant", "Hello.")),
    ...task({ type: "response_item", payload: photo(2 * MB) }, event("user_message", { images: [urlOf(MB)] })),
    ...task({ type: "compacted", payload: { message: "日本語の要約", replacement_history: [photo(65 * MB)] } }),
  ];
  const { report } = await inspect(write(home, "r.jsonl", rollout(lines)), {}, { home });
  const inMegabytes = ({ kind, bytes, imageBytes }) => [kind, Math.round(bytes / MB), Math.round(imageBytes / MB)];
  expect(report).toMatchObject({ warnings: [], compactions: [{ audits: [{ summary: "日本語の要約" }] }] });
  expect(report.size?.kinds.map(inMegabytes)).toEqual([
    ["compaction", 65, 65],
    ["user message", 2, 2],
    ["other record", 1, 1],
    ["assistant message", 0, 0],
  ]);
  expect(report.size?.largest.slice(0, 2)).toMatchObject([
    { kind: "compaction", turn: 2 },
    { kind: "user message", turn: 2 },
  ]);
});

test("leaving images out changes nothing else, wherever the blocks end", () => {
  const image = fc.integer({ min: 300, max: 3000 }).map((bytes) => ({ type: "image", data: "A".repeat(bytes) }));
  const inThread = { type: "input_image", image_url: urlOf(700) };
  const quoting = { type: "text", text: JSON.stringify({ image_url: urlOf(400) }) };
  const text = fc.string({ unit: "grapheme", maxLength: 300, size: "max" }).map((words) => ({ type: "text", words }));
  const blocks = fc.array(fc.oneof(image, text, fc.constantFrom(inThread, quoting)));
  const holds = fc.property(blocks, fc.integer({ min: 600, max: 2000 }), (content, blockBytes) => {
    const line = Buffer.from(JSON.stringify(content));
    const slim = JSON.parse(String(withoutImages((at) => line.subarray(at, at + blockBytes), Infinity)));
    const note = (block) => {
      if (block.image_url) return { ...block, image_url: `${urlOf(0)}[700 bytes left out]` };
      return block.data ? { ...block, data: `[${block.data.length} bytes left out]` } : block;
    };
    expect(slim).toEqual(content.map(note));
    expect(imageSizesIn({ content: slim })).toEqual(imageSizesIn({ content }));
    expect(imageBytesIn(slim)).toBe(imageBytesIn(content));
  });
  fc.assert(holds, { seed: 1 });
});

test.skipIf(process.platform === "win32")("a file may have 64 GB", ({ home }) => {
  const path = write(home, "sparse.jsonl", "");
  truncateSync(path, 64 * 1024 * MB);
  requireRegularFile(path);
  truncateSync(path, 64 * 1024 * MB + 1);
  expect(() => requireRegularFile(path)).toThrow("larger than the limit of 64 GB");
});

test.for([
  ["\0", /line 2 is longer than the limit/],
  ["\n", /more than the limit of .* lines/],
] as const)(
  "a small file that unpacks to endless %j is refused, and leaves nothing",
  async ([byte, cause], { home }) => {
    const frames = [jsonl(rollout([])), Buffer.alloc(32 * MB, byte)].map((content) => zstdCompressSync(content));
    const path = write(home, "r.jsonl.zst", Buffer.concat([frames[0], ...Array(2000).fill(frames[1])]));
    await expect(inspect(path, {}, { home })).rejects.toThrow(cause);
    expect(readdirSync(join(home, "snapshots"))).toEqual([]);
  },
);
