import { pinTrails } from "../compactions/pins.ts";
import type { Hit } from "../findings/finding.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";
import { traceOf } from "../views/trace.ts";

export const pinnedFactLost: Rule = {
  id: "pinned-fact-lost",
  version: 2,
  needs: [],
  scope: "session",
  check({ conversation, pins }) {
    return pinTrails(conversation, { pins }).flatMap(({ text: pin, turns: trail }): Hit[] => {
      const {
        turn,
        goneSince,
        lostBy = "engine",
      } = trail.find(({ state, upcoming }) => state === "gone" && !upcoming) ?? {};
      const root = conversation.turn(turn ?? 0);
      if (!root) return [];
      const text = traceOf(conversation, { text: pin }).text;
      const back = trail.find((at) => at.turn > Number(turn) && ["present", "summary"].includes(at.state));
      const message = back
        ? `The pinned text ${quote(text)} was lost in ${goneSince}, and did not reach the model again until turn ${back.turn}.`
        : `The pinned text ${quote(text)} has not reached the model since ${goneSince}.`;
      return [
        {
          severity: "warning",
          blame: lostBy,
          subject: text,
          message,
          fix: "Name it in the instructions of /compact, or have the engine carry it in systemPromptAddition.",
          place: { rootId: root.id, view: "pins" },
        },
      ];
    });
  },
};
