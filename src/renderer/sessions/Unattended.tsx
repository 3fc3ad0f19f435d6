import type { ReactNode } from "react";
import { Button } from "../common/buttons.tsx";
import { useStore } from "../store.ts";
import { openSession, UNTITLED } from "./Sessions.tsx";

/** An approval or a question expires, so one that is not on show is announced across the window. */
export function Unattended(): ReactNode {
  const { sessions = [], current } = useStore((state) => state.app) ?? {};
  const shownId = useStore((state) => state.view === "session") ? current?.id : undefined;
  return sessions
    .filter(({ id, activity }) => id !== shownId && (activity === "approval" || activity === "question"))
    .map(({ id, title, activity }) => (
      <div key={id} className="notice bar" role="alert">
        <span className="grow clip">
          <strong>{activity === "approval" ? "An approval is waiting" : "A question is waiting"}</strong> in “
          {title || UNTITLED}”
        </span>
        <Button label="Go to it" run={() => openSession(id)} />
      </div>
    ));
}
