import { InputError } from "../support/errors.ts";
import { requireFile } from "../support/files.ts";
import type { Snapshots } from "./index/snapshots.ts";
import type { Readable } from "./index/status.ts";
import { MAX_FILE_BYTES } from "./index/unpacking.ts";
import { Candidate } from "./known/candidate.ts";
import type { FileFormat } from "./known/format.ts";
import { FORMATS } from "./known/index.ts";

export type Detected = Readable & { format: FileFormat };

/** The file is sound, but of no format that we know. */
export class ForeignFileError extends InputError {}

const NAMED_FIELDS = 5;
const KNOWN_KINDS = "an OpenClaw session, store or export, a Codex rollout or a Turnscope recording";

function otherKindOf({ extension, text }: Candidate): string | undefined {
  if (extension === "gz" || extension === "zst") return "it is compressed twice; unpack it first";
  if (extension === "tar" || extension === "zip") return `it is a ${extension} archive; unpack it first`;
  if (/^\uFFFD{2}.?\0/.test(text)) return "it is saved as UTF-16; save it as UTF-8";
  return /^[^]{0,200}\bsteps["']?\s*:\s*\[/.test(text)
    ? "it looks like a scenario; run it with `turnscope run`"
    : undefined;
}

export function requireRegularFile(path: string): void {
  if (!requireFile(path, MAX_FILE_BYTES).isFile())
    throw new InputError(`${path} is a pipe or a device; save it to a file first`);
}

/** Tells the formats apart by content alone. */
export async function detect(path: string, session: string | undefined, snapshots: Snapshots): Promise<Detected> {
  const file = await Candidate.at(path, snapshots);
  if (session !== undefined && !file.isDatabase)
    throw new InputError("only OpenClaw's SQLite store has sessions to choose from");
  if (file.isEmpty) throw new InputError("it is empty");
  try {
    for (const format of FORMATS) {
      const found = await format.read(file, session);
      if (found) return { format, ...found };
    }
    throw await whyUnknown(file);
  } catch (error) {
    if (error instanceof InputError && file.endsLinesWithCarriageReturns)
      throw new InputError("its lines end in a carriage return (CR) alone; save it with LF or CRLF line ends");
    // That it is another kind of file says more than what went wrong in reading it.
    const kind = otherKindOf(file);
    throw kind && error instanceof InputError ? new InputError(kind) : error;
  }
}

async function whyUnknown(file: Candidate): Promise<InputError> {
  if (file.isDatabase)
    return new ForeignFileError(
      "it is an SQLite database, but neither OpenClaw's session store nor a Turnscope recording",
    );
  const document = await file.document();
  if (!document) return new InputError(`it is not ${KNOWN_KINDS}`);
  const fields = Object.keys(document).slice(0, NAMED_FIELDS).join(", ") || "none";
  return new ForeignFileError(`it is JSON, but not ${KNOWN_KINDS} (its first fields: ${fields})`);
}
