import { Command } from "cmdk";
import { X } from "lucide-react";
import { useState, type ReactElement } from "react";
import { searchPattern } from "../../lifecycle/domain/views/presence.ts";
import { maskCredentials } from "../../lifecycle/support/credentials.ts";
import type { SearchResults } from "../../lifecycle/workflows/search.ts";
import { IconButton } from "../common/buttons.tsx";
import { WhenReady } from "../common/states.tsx";
import { useSettled } from "../common/use-settled.ts";
import { distinctEndings } from "../files/paths.ts";
import { showInFile } from "../files/show-in-file.ts";
import { Picker } from "../palette/Picker.tsx";
import { useOnce } from "../queries.ts";
import { act, update } from "../store.ts";
import { marked, Stepper, type Stepping } from "./SearchBox.tsx";

/** The results of a search, while the user steps through them. */
export interface Trail {
  text: string;
  matches: SearchResults["matches"];
  position: number;
}

export function visit({ text, matches, position }: Trail): void {
  const match = matches[position];
  if (!match) return;
  const place = { ...match.place, phrase: text };
  if (match.file) return showInFile(match.file, place);
  const { sessionId } = match;
  update({ view: "session", arriving: sessionId ? { sessionId, place } : undefined });
  if (sessionId) act("selectSession", { sessionId });
}

interface Props {
  initial?: string;
  onChoose: (trail: Trail) => void;
  onClose: () => void;
}

export function SessionSearch({ initial = "", onChoose, onClose }: Props): ReactElement {
  const [typed, setTyped] = useState(initial);
  const text = useSettled(typed);

  return (
    <Picker
      label="Search all sessions"
      placeholder="Search messages, tool results and summaries"
      text={typed}
      onChange={setTyped}
      onClose={onClose}
    >
      {text.trim() !== "" && <Results key={text} text={text} onChoose={onChoose} />}
    </Picker>
  );
}

type Found = SearchResults["matches"][number];

/** With where it is, if another file has the same name. */
function headingOf(match: Found | undefined, all: Found[]): string {
  const paths = [...new Set(all.flatMap(({ title, file }) => (title === match?.title && file?.path) || []))];
  const place = paths.length > 1 && distinctEndings(paths)[paths.indexOf(match?.file?.path ?? "")];
  return [match?.title || "New session", place].filter(Boolean).join(" · ");
}

function Results({ text, onChoose }: { text: string } & Pick<Props, "onChoose">): ReactElement {
  const loaded = useOnce("search", { text });
  const pattern = searchPattern(text, "g");
  return (
    <WhenReady loaded={loaded}>
      {({ matches, capped, unreadable }) => (
        <>
          <Command.Empty>
            {maskCredentials(text) === text
              ? "No session or listed file has this text."
              : "No listed file has this text. Sessions are recorded with credentials masked, so it cannot be found there."}
          </Command.Empty>
          {[
            ...Map.groupBy(matches.entries(), ([, { sessionId, file }]) =>
              file ? `${file.path} ${file.session}` : sessionId,
            ),
          ].map(([sessionId, found]) => (
            <Command.Group key={sessionId} value={sessionId} heading={headingOf(found[0]?.[1], matches)}>
              {found.map(([position, { turn, role, preview }]) => (
                <Command.Item
                  key={position}
                  value={String(position)}
                  onSelect={() => onChoose({ text, matches, position })}
                >
                  <span className="match-place clip muted">
                    {[turn && `Turn ${turn}`, role].filter(Boolean).join(" · ")}
                  </span>
                  <span className="clip grow">{marked(preview, pattern)}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
          {capped && <p className="muted">These are the first {matches.length} matches. Type more to narrow them.</p>}
          {unreadable.length > 0 && <p className="muted">Could not be read: {unreadable.join(", ")}</p>}
        </>
      )}
    </WhenReady>
  );
}

/** Next and previous across sessions, also on F3 and Shift+F3. */
export function TrailBar({ trail, onChange }: { trail: Trail; onChange: (trail?: Trail) => void }): ReactElement {
  const { text, matches, position } = trail;
  const stepping: Stepping = {
    total: matches.length,
    position,
    onStep: (next) => onChange({ ...trail, position: next }),
  };
  return (
    <search className="trail-bar" aria-label="Matches in all sessions">
      <span className="clip">{text}</span>
      <Stepper {...stepping} keys={{ previous: ["Shift+F3"], next: ["F3"] }} />
      <IconButton icon={X} label="End the search" run={() => onChange(undefined)} />
    </search>
  );
}
