import type { Hit } from "../findings/finding.ts";
import type { Rule } from "../findings/rule.ts";
import { quote } from "../findings/wording.ts";
import { isHeld, pinTrails } from "../held/trail.ts";
import { shownText } from "../views/trace.ts";

export const pinnedFactLost: Rule = {
  id: "pinned-fact-lost",
  version: 3,
  needs: [],
  scope: "session",
  check({ conversation, pins }) {
    return pinTrails(conversation, { pins }).flatMap(({ text: pin, turns: trail }): Hit[] => {
      const sent = trail.filter(({ upcoming }) => !upcoming);
      const lastGone = sent.findLastIndex(({ state }) => state === "gone");
      const lastHeld = sent.slice(0, Math.max(0, lastGone)).findLastIndex(isHeld);
      // Of several losses, the newest is the one to act on.
      const {
        turn,
        goneSince,
        lostBy = "engine",
      } = sent.slice(lastHeld + 1).find(({ state }) => state === "gone") ?? {};
      const root = conversation.turn(turn ?? 0);
      if (!root) return [];
      const text = shownText(conversation, pin);
      const back = sent.slice(lastGone + 1).find(isHeld);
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
