import type { Sized } from "../../domain/sized.ts";
import type { Cost } from "../../domain/views/cost.ts";
import { formatCount, plural, sum } from "../../support/basics.ts";
import { formatBytes, MEGABYTE } from "../../support/bytes.ts";
import { estimateTokensIn, estimateTokensOf } from "../../support/estimate.ts";
import { callsAround, cutsOf, itemsOf, perCut, sizesOf, type Cut } from "../findings/cuts.ts";
import type { Hit } from "../findings/finding.ts";
import { roomIn, windowOf } from "../findings/request-size.ts";
import type { Rule } from "../findings/rule.ts";
import { costOfCarrying } from "../findings/spending.ts";
import { describeSize, quote } from "../findings/wording.ts";

const HEAVY_BYTES = 6000;
/** The most that a runtime's instructions and tools are taken to add. What is unexplained beyond it is the images'. */
const OVERHEAD_TOKENS = 20_000;
/** Stands in for the provider's count where there is none. */
const TOKENS_PER_IMAGE = 1500;
/** Whatever they count, so many bytes slow each request, and are written again with each compaction. */
const MAX_IMAGE_BYTES = 8 * MEGABYTE;
const MIN_STUCK_TOKENS = 15_000;
const LISTED_ITEMS = 5;

/** An image or a long text that a compaction kept, and its row in the audit. */
type Survivor = Pick<Sized, "role" | "bytes" | "images"> & { row: number };

const survivorsOf = perCut((cut): Survivor[] => {
  const survivors: Survivor[] = [];
  itemsOf(cut).fates.forEach(({ fate, after }, row) => {
    if (fate === "added" || after?.kind !== "conversation") return;
    // What a projection leaves behind is for `empty-compaction` to name.
    const isLong = after.bytes >= HEAVY_BYTES && !after.projection;
    if (after.images || isLong) survivors.push({ role: after.role, bytes: after.bytes, images: after.images, row });
  });
  return survivors;
});

const shapeOf = ({ role, bytes, images }: Survivor): string => `${role} ${bytes} ${images?.join()}`;
const imagesIn = (survivors: Survivor[]): number[] => survivors.flatMap(({ images }) => images ?? []);
const weightOf = ({ bytes, images = [] }: Survivor): number => bytes + sum(images, Number);

/** Those that the compaction before it kept too. */
const keptAgain = perCut((cut): Survivor[] => {
  const own = survivorsOf(cut);
  if (own.length === 0 || !cut.previous) return [];
  const earlier = new Set(survivorsOf(cut.previous).map(shapeOf));
  const { fates } = itemsOf(cut);
  // The history begins with what the last compaction left, so a newer item of the same size is not taken for one of those.
  const left = itemsOf(cut.previous).fates.filter(({ after }) => after).length;
  const oldest = new Set(
    fates
      .keys()
      .filter((row) => fates[row]?.fate !== "added")
      .take(left),
  );
  return own.filter((survivor) => oldest.has(survivor.row) && earlier.has(shapeOf(survivor)));
});

/** The long texts are read, since the index counts a character that a file escapes as one byte. */
const textTokensOf = perCut((cut): Map<Survivor, number> => {
  const { read } = itemsOf(cut);
  const tokensOf = ({ bytes, row }: Survivor): number =>
    bytes >= HEAVY_BYTES ? estimateTokensOf(read[row]?.after?.text ?? "") : estimateTokensIn(bytes);
  return new Map(survivorsOf(cut).map((survivor) => [survivor, tokensOf(survivor)]));
});

/** The survivors that keep the context large after it, if it is, and what is left in words. */
function burdenOf(cut: Cut): { culprits: Survivor[]; left: string; cost: Cost } | undefined {
  const again = keptAgain(cut);
  if (again.length === 0) return undefined;
  const [survivors, tokens, sizes, calls] = [survivorsOf(cut), textTokensOf(cut), sizesOf(cut), callsAround(cut)];
  const reported = { before: calls.before.at(-1)?.tokens, after: calls.after[0]?.tokens };
  const images = imagesIn(survivors);
  const text = sum([...tokens.values()], Number) + estimateTokensIn(sizes.after - sum(survivors, ({ bytes }) => bytes));
  const after = reported.after ?? text + images.length * TOKENS_PER_IMAGE;
  const before = (reported.after && reported.before) ?? after + estimateTokensIn(sizes.before - sizes.after);
  const turn = cut.entry.conversation.turn(cut.turn);
  const room = turn && (cut.layer === "codex" ? windowOf : roomIn)(turn);
  const isStuck =
    (room && after >= room / 2) || (after >= before * 0.7 && after >= (room ? room / 5 : MIN_STUCK_TOKENS));

  const ofImages = reported.after ? after - text - OVERHEAD_TOKENS : after - text;
  const byImages = (isStuck && ofImages >= after / 4) || sum(images, Number) >= MAX_IMAGE_BYTES;
  const long = survivors.filter(
    (survivor) => (tokens.get(survivor) ?? 0) >= after / 20 && survivor.bytes >= HEAVY_BYTES,
  );
  const byText = isStuck && sum(long, (survivor) => tokens.get(survivor) ?? 0) >= after / 4;
  const culprits = survivors.filter((survivor) => (byImages && survivor.images) || (byText && long.includes(survivor)));
  if (!culprits.some((survivor) => again.includes(survivor))) return undefined;
  const left = `${reported.after ? "the next request still had" : "it left about"} ${formatCount(after)} tokens`;
  const weight = (byImages ? Math.max(0, ofImages) : 0) + (byText ? sum(long, (each) => tokens.get(each) ?? 0) : 0);
  return {
    culprits,
    cost: costOfCarrying(weight, calls.after),
    left: room ? `${left} of the ${formatCount(room)} that fit` : left,
  };
}

function hitsOf(cut: Cut): Hit[] | undefined {
  const burden = burdenOf(cut);
  if (!burden) return undefined;
  const culprits = burden.culprits.toSorted((a, b) => weightOf(b) - weightOf(a));
  const run = [cut];
  for (let each = cut; each.previous && keptAgain(each).length > 0; each = each.previous) run.push(each.previous);

  const [images, texts] = [imagesIn(culprits), culprits.filter((each) => !each.images)];
  const what = [
    images.length > 0 && `${plural(images.length, "image")} (${formatBytes(sum(images, Number))})`,
    texts.length > 0 && `${plural(texts.length, "long message")} (${formatBytes(sum(texts, weightOf))})`,
  ];
  const { read } = itemsOf(cut);
  const line = (each: Survivor): string =>
    `${each.role} ${quote(read[each.row]?.item.text.replaceAll("[not text]", "") ?? "")}: ${describeSize(each)}`;
  const rest = culprits.slice(LISTED_ITEMS);
  const hit: Hit = {
    severity: "warning",
    blame: cut.blame,
    message: `${run.length} compactions in a row kept the same large items: the last kept ${what.filter(Boolean).join(" and ")}, and ${burden.left}.`,
    evidence: [
      ...culprits.slice(0, LISTED_ITEMS).map(line),
      ...(rest.length > 0 ? [`and ${plural(rest.length, "other")}, with ${formatBytes(sum(rest, weightOf))}`] : []),
    ],
    fix:
      cut.layer === "codex"
        ? "Codex keeps the user's messages and their images, so compacting again will not help. Start a new thread, and pass large content as a file."
        : "Have the compaction summarize or drop these too, or start over with /new.",
    place: { ...cut.place, row: { list: "audit", id: cut.step.id, index: culprits[0]?.row ?? 0 } },
  };
  return [{ ...hit, weight: 1, cost: burden.cost }, ...run.slice(1).map(({ place }) => ({ ...hit, place }))];
}

export const survivesCompaction: Rule = {
  id: "survives-compaction",
  version: 2,
  needs: [],
  scope: "session",
  check({ conversation }) {
    // A layer's newest compaction that is stuck speaks for it: the older ones can be gigabytes.
    return [...Map.groupBy(cutsOf(conversation), ({ layer }) => layer).values()].flatMap(
      (cuts) => cuts.toReversed().values().map(hitsOf).find(Boolean) ?? [],
    );
  },
};
