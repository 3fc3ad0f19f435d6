import { chat } from "../../../src/lifecycle/workflows/check/histories.ts";
import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";
import { inRollout, inSession } from "../../support/story-files.ts";
import { times } from "../../support/story.ts";

const invoices = times(12, (n) => ({
  say: `Invoice INV-${700 + n} for the bakery is in billing/${n}.csv. The flour supplier wants payment before delivery.`,
  reply: `I booked invoice INV-${700 + n} from billing/${n}.csv, and reminded the flour supplier about the bakery's delivery and payment.`,
}));
const japanese = times(12, () => ({
  say: "京都旅行の計画を相談したいです。旅館は嵐山の近くで、夕食は精進料理が希望です。",
  reply: "嵐山の旅館と精進料理の店を探します。",
}));
const russian = times(12, () => ({
  say: "Обсудим ремонт квартиры: плитка для кухни, проводка и покраска потолка.",
  reply: "Сначала проводка, потом плитка и покраска.",
}));
const SKELETON =
  "## Goal\n(none - empty conversation)\n\n## Progress\n### Done\n- (none)\n\n## Next Steps\n1. Await initial user request";
const FULL = `記帳済み: ${times(12, (n) => `INV-${700 + n}`).join(", ")}.`;
const garden = times(12, (n) => ({
  say: `Plant bed BED-${n + 10} with tulips and water the garden every morning before sunrise.`,
}));

const SUBJECTS = [
  "Grandmother prefers lighthouse postcards, violet candles and cinnamon biscuits.",
  "Neighbours borrowed ladders, shovels, buckets and extension cables yesterday.",
  "Dentist appointments moved towards autumn because insurance paperwork stalled.",
];

export default {
  triggers: {
    "a skeleton": {
      given: () => inSession(invoices, { summary: SKELETON }),
      is: "error input",
      says: /keeps none of the 24 facts in the 24 messages/,
      at: /^compaction: compact/,
    },
    "a skeleton with one fact": {
      given: () => inSession(invoices, { summary: `${SKELETON} INV-712` }),
      is: "error input",
      says: /keeps 1 of the 24 facts/,
      at: /^compaction/,
    },
    "a skeleton after another, which had replaced next to nothing": {
      given: () => inSession({ say: "Hi" }, { summary: SKELETON }, invoices, { summary: SKELETON }),
      is: "error input",
      says: /keeps none of the 24 facts/,
      at: /^compaction/,
    },
    "no summary at all": {
      given: () => inSession(invoices, { summary: "" }),
      is: "error input",
      says: /of 0 characters/,
      at: /^compaction/,
    },
    "a placeholder with the files that OpenClaw appends": {
      given: () =>
        inSession(invoices, {
          summary:
            "Context contained 24 messages. Summary unavailable.\n<read-files>\nbilling/1.csv\nbilling/2.csv\n</read-files>",
        }),
      is: "error input",
      says: /keeps none/,
      at: /^compaction/,
    },
    "an error's text in a rollout": {
      given: () =>
        inRollout(invoices, { summary: "Zusammenfassung fehlgeschlagen: 429 rate_limit_error (req_8f3a91c)" }),
      is: "error codex",
      says: /keeps none/,
      at: /^compaction: native-compaction/,
    },
    "a placeholder in Japanese, of talk with no identifiers": {
      given: () => inSession(japanese, { summary: "要約を生成できませんでした。以前の履歴はありません。" }),
      is: "error input",
      says: /keeps nothing of the 24 messages/,
      at: /^compaction/,
    },
    "a skeleton of talk in Russian": {
      given: () => inSession(russian, { summary: SKELETON }),
      is: "error input",
      says: /keeps nothing/,
      at: /^compaction/,
    },
    "a summary that drops the one before": {
      given: () => inSession(invoices, { summary: FULL }, garden, { summary: "Tulips go in BED-11 to BED-22." }),
      is: "warning input",
      says: /12 of that one's 12 facts are gone/,
      at: /^compaction/,
    },
    "the same in a rollout": {
      given: () =>
        inRollout(invoices, { summary: FULL, keeps: 0 }, garden, { summary: "Tulips go in BED-11 to BED-22." }),
      is: "warning codex",
      says: /drops the one before/,
      at: /^compaction/,
    },
    "an engine's placeholder": {
      given: () =>
        sketch({ history: chat(20) })
          .turn()
          .compact({ summary: "Nothing to report." }),
      is: "error engine",
      says: /keeps none/,
      at: /^compaction: compact/,
    },
  },
  nearMisses: {
    "a short summary in other words": {
      given: () =>
        inSession(invoices, {
          summary: "The user has been booking a bakery's invoices; its supplier must be paid first.",
        }),
    },
    "a summary in another language, with one fact of many": {
      given: () => inSession(invoices, { summary: "請求書はINV-712まで記帳済み。" }),
    },
    "a short summary in Japanese": {
      given: () => inSession(japanese, { summary: "京都旅行を計画中。嵐山の旅館を希望。" }),
    },
    "a short summary in Russian": {
      given: () => inSession(russian, { summary: "Речь шла о ремонте квартиры и проводке." }),
    },
    "a long summary of many subjects, with no identifier": {
      given: () =>
        inSession(
          invoices,
          garden,
          times(4, () => SUBJECTS.map((say) => ({ say }))),
          { summary: SUBJECTS.join(" ") },
        ),
    },
    "a skeleton of next to nothing": { given: () => inSession({ say: "Hi" }, { summary: SKELETON }) },
    "an encrypted summary": { given: () => inRollout(invoices, { summary: null }) },
    "a summary that carries a part of the one before": {
      given: () =>
        inSession(invoices, { summary: FULL }, garden, {
          summary: "INV-701 to INV-712 are booked. Tulips go in BED-11 to BED-22.",
        }),
    },
    "a summary after a reset": {
      given: () =>
        inSession(invoices, { summary: FULL }, { reset: "new" }, garden, { summary: "Tulips go in BED-11 to BED-22." }),
    },
  },
} satisfies RuleCases;
