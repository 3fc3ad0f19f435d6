import type { AgentMessage } from "../../domain/engine/messages.ts";
import type { Recording } from "../../domain/source.ts";

/** A mirror's messages when it was last read, with those that were then written to it. Undefined if it never was. */
export function recordedTranscript(
  recording: Recording,
  { fileName }: { fileName: string },
): AgentMessage[] | undefined {
  const reading = recording.spans({ kinds: ["read-mirror"] }).findLast(({ endedAt, error }) => endedAt && !error);
  if (!reading || !recording.input(reading).sessionFile.endsWith(fileName)) return undefined;
  const written = recording
    .spans({ kinds: ["mirror"], rootId: reading.rootId })
    .filter((span) => span.id > reading.id && recording.output(span))
    .flatMap((span) => recording.input(span).messages);
  return [...(recording.output(reading)?.messages ?? []), ...written];
}
