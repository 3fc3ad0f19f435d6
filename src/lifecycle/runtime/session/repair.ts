import { basename } from "node:path";
import { describeMessage, listed } from "../../analysis/findings/wording.ts";
import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Resumed } from "../../recording/damage.ts";
import { plural } from "../../support/basics.ts";
import type { Damage } from "../store/damage.ts";
import { Mirror } from "../store/mirror.ts";
import { recordingFileIn } from "../store/store.ts";
import type { FrontEnd } from "./services.ts";
import type { Session } from "./session.ts";

const TITLE = "The transcript was damaged";

/** Until a turn has read an imported history, only the copy that is kept for replays knows it. */
async function knownMessages(session: Session): Promise<AgentMessage[]> {
  const { mirror, seedFile, state, workspace } = session.store;
  const { number, resets } = state.transcript;
  const recorded = await session.query("recordedTranscript", { fileName: basename(mirror.file), resets });
  return recorded ?? (number === 1 && !resets ? new Mirror(seedFile, state.id, workspace).messages() : []);
}

function describeRepair({ faults, missing }: Damage, file: string, kept?: string): string {
  const loss =
    missing.length === 0
      ? "The recording does not show what was there, so nothing could be restored."
      : `${plural(missing.length, "message")} ${missing.length === 1 ? "was" : "were"} missing, now restored from the recording: ${listed(missing, describeMessage).join("; ")}.`;
  return [
    ...faults,
    loss,
    `The file is ${file}.`,
    ...(kept ? [`The damaged one is kept as ${basename(kept)}.`] : []),
  ].join(" ");
}

/** Puts back what the mirror has lost since this process last saw it, and says so. */
export async function repairMirror(session: Session, frontEnd: FrontEnd): Promise<void> {
  const { mirror } = session.store;
  if (mirror.isUntouched) return;
  // A file that cannot be read or written at all is reported by the step that needs it.
  const damage = await knownMessages(session)
    .then((known) => mirror.damage(known))
    .catch(() => undefined);
  if (!damage) return;
  const { text } = await session.runner.root("check", { text: TITLE }, async () => ({
    text: describeRepair(damage, mirror.file, await mirror.replace(damage.repaired)),
  }));
  frontEnd.onWarning?.(`${TITLE}. ${text}`);
}

/** Begins a new recording by saying what went with the old one. */
export async function noteLostRecording(
  { store, runner }: Session,
  damaged: Resumed["damaged"],
  frontEnd: FrontEnd,
): Promise<void> {
  const title = "The recording was lost";
  const file = recordingFileIn(store.dir);
  // A mirror of its own, since the session's would count as checked once it has been read.
  const { length } = await new Mirror(store.mirror.file, store.state.id, store.workspace).messages().catch(() => []);
  const text = [
    "The steps, requests, audits and findings of the earlier turns are lost, and turns are counted anew.",
    `The conversation goes on from the ${plural(length, "message")} in ${basename(store.mirror.file)}, which can also be opened as a file.`,
    damaged
      ? `${file} was damaged (${damaged.cause}), and is kept as ${basename(damaged.kept)}.`
      : `${file} was empty or gone.`,
  ].join(" ");
  await runner.root("check", { text: title }, async () => ({ text }));
  frontEnd.onWarning?.(`${title}. ${text}`);
}
