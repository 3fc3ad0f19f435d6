import { InputError } from "../../support/errors.ts";
import { Spool, withSiblings } from "../spool/spool.ts";
import { entriesOfRuns } from "../spool/transcript.ts";
import { asLines } from "./documents.ts";
import type { FileFormat } from "./format.ts";

export const turnscopeSpool: FileFormat = {
  id: "turnscope-spool",
  name: "Recorder's spool",
  holds: "session",
  async read(file) {
    if (!file.hasLine(({ seq, crc }) => typeof seq === "number" && typeof crc === "number")) return undefined;
    const sessionId = file.firstField("sessionId");
    const paths = typeof sessionId === "string" ? withSiblings(file.path, sessionId) : [file.path];
    using spool = Spool.of(paths);
    const entries = [...entriesOfRuns(spool.runs)];
    if (entries.length === 0)
      throw new InputError(["it is a recorder's spool that holds no turn.", ...spool.warnings.slice(0, 1)].join(" "));
    return {
      ...(await asLines({ header: { type: "session", version: 3, id: spool.session?.id }, entries }, file.snapshots)),
      spool: paths,
    };
  },
};
