import { useEffect, useState } from "react";
import type { Examination } from "../../lifecycle/analysis/examination.ts";
import type { Finding } from "../../lifecycle/analysis/findings/finding.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { useConversation, type Loaded } from "../queries.ts";
import { show, update, useStore } from "../store.ts";

/** The other panes get their answers between two spells of examining. */
const SPELL_MS = 250;
const NONE: Finding[] = [];

/** Asks for a session's findings once for the whole window, and shares them with every badge. */
export function useFindings({ id, pins, setup }: SessionStatus): Loaded<Examination> {
  const [from, setFrom] = useState(0);
  const args = { pins, muted: setup.mutedRules, from, forMs: SPELL_MS };
  const loaded = useConversation(id, "examination", args, { keepPrevious: true });
  const { findings, examined = from } = loaded.data ?? {};
  if (!findings && examined > from) setFrom(examined);
  const badges = loaded.state === "failed" ? NONE : findings;
  useEffect(() => badges && update({ findings: badges }), [badges]);
  useEffect(() => () => update({ findings: NONE }), []);
  return loaded;
}

/** Opens a session where a link into it led or, if it failed a check, at the fault. */
export function useArrival(sessionId: string): void {
  const arriving = useStore((state) => (state.arriving?.sessionId === sessionId ? state.arriving.place : undefined));
  const fault = useConversation(sessionId, "fault", undefined, { once: true }).data;
  useEffect(() => {
    if (!arriving) return;
    show(arriving);
    update({ arriving: undefined });
  }, [arriving]);
  useEffect(() => {
    if (fault && useStore.getState().selection.rootId === undefined) show(fault);
  }, [fault]);
}
