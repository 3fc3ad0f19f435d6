import { words } from "../../support/messages.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inLargeRollout, inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const cut = { summary: "Worked on the screenshots." };
const after = (input: number) => ({ say: "Go on", usage: [input] as [number] });
const shots = { say: "Screens", images: [40_000, 50_000], usage: [180_000] as [number] };
const SPEC = "仕様書の本文です。".repeat(8000);

export default {
  triggers: {
    "one huge prompt through the compactions of one turn": {
      given: () =>
        inRollout({
          say: SPEC,
          usage: [190_000],
          work: times(3, (n) => [{ run: `make ${n}`, gives: "ok" }, cut]).flat(),
        }),
      is: "warning codex",
      says: /^3 compactions in a row kept .* 1 long message/,
      at: /^compaction: 仕様書/,
    },
    "images that keep a thread full": {
      given: () => inRollout(shots, cut, after(170_000), cut, after(172_000)),
      is: "warning codex",
      says: /2 compactions in a row .* 2 images \(88 KB\), and the next request still had 172,000 tokens of the 200,000/,
      at: /^compaction: Screens/,
    },
    "images of many megabytes, whatever they count": {
      given: () => inLargeRollout({ say: "Scan", images: [9_000_000] }, cut, after(9000), cut),
      is: "warning codex",
      says: /1 image \(8.6 MB\)/,
      at: /^compaction: Scan/,
    },
    "one huge prompt in Japanese, with no counts": {
      given: () => inSession({ say: SPEC }, { ...cut, keeps: 2 }, { say: "続けて" }, { ...cut, keeps: 5 }),
      is: "warning input",
      says: /1 long message \(211 KB\), and it left about 54,0\d\d tokens/,
      at: /^compaction: 仕様書/,
    },
    "a huge prompt in a live thread": {
      given: () => sketch({ contextWindow: 20_000 }).turn(words(12_000)).compactThread().turn().compactThread().turn(),
      is: "warning codex",
      says: /1 long message/,
      at: /^compaction: word/,
    },
  },
  nearMisses: {
    "images in a thread that got small": {
      given: () => inRollout(shots, cut, after(15_000), after(180_000), cut, after(16_000)),
    },
    "a small image beside the runtime's own instructions": {
      given: () => inRollout({ say: "Icon", images: [900] }, after(21_000), cut, after(20_000), cut, after(20_000)),
    },
    "a recent long message that is kept once": {
      given: () => inSession({ say: SPEC }, { ...cut, keeps: 2 }, { say: SPEC }, { ...cut, keeps: 2 }),
    },
    "a long prompt in a wide window": {
      given: () => inRollout({ say: words(3000) }, after(14_000), cut, after(13_000), cut, after(13_000)),
    },
  },
} satisfies RuleCases;
