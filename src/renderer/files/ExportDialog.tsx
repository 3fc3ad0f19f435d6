import { useState, type ReactElement } from "react";
import { describeRemainder, MARKS, MIN_MASK_CHARS } from "../../lifecycle/recording/export-request.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { call } from "../api.ts";
import { useDraft } from "../common/drafts.ts";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { useSettled } from "../common/use-settled.ts";
import { LOADED_ROWS, VirtualRows } from "../common/VirtualRows.tsx";
import { useOnce } from "../queries.ts";

const linesOf = (text: string): string[] =>
  [...new Set(text.split(/\r?\n/).map((line) => line.trim()))].filter(Boolean);

/** Shows every text that an export would hold, and takes more to mask. */
export function ExportDialog({ sessionId }: { sessionId: string }): ReactElement {
  const [typed, setTyped] = useDraft<string>(`masks ${sessionId}`, "");
  const [filter, setFilter] = useState("");
  const [offset, setOffset] = useState(0);
  const masks = linesOf(useSettled(typed)).filter(({ length }) => length >= MIN_MASK_CHARS);
  const range = { filter: useSettled(filter), offset, limit: LOADED_ROWS };
  const loaded = useOnce("previewExport", { sessionId, masks, ...range }, { keepPrevious: true });
  const preview = loaded.data;
  const maskSelection = (): void => setTyped(linesOf(`${typed}\n${getSelection()?.toString() ?? ""}`).join("\n"));

  async function save(): Promise<void> {
    const tooShort = linesOf(typed).find(({ length }) => length < MIN_MASK_CHARS);
    if (tooShort) throw new Error(`“${tooShort}” is too short to mask: it needs ${MIN_MASK_CHARS} characters.`);
    const remains = await call("exportRecording", { sessionId, masks: linesOf(typed) });
    if (!remains) throw new Error("Nothing was saved.");
    const shown = preview?.remains.map(describeRemainder) ?? [];
    const unseen = remains.map(describeRemainder).filter((remainder) => !shown.includes(remainder));
    if (unseen.length > 0) throw new Error(`The file was saved, but ${unseen.join(" ")}`);
  }

  return (
    <Modal title="Export the recording" wide confirm={{ label: "Save…", run: save }}>
      <p className="muted">
        One file for a bug report, which opens in any Turnscope. Credentials are always removed
        {preview?.textsWithCredentials ? ` (from ${plural(preview.textsWithCredentials, "text")} here)` : ""}. Images
        are kept as they are.
      </p>
      <div className="export">
        <section aria-label="Masks">
          <label>
            <h3>Also mask, one text on each line</h3>
            <textarea
              rows={6}
              value={typed}
              placeholder={"A customer's name\n/home/me"}
              onChange={({ target }) => setTyped(target.value)}
            />
          </label>
          <button type="button" onClick={maskSelection}>
            Mask the selected text
          </button>
          {preview?.matches.map(({ mask, count }) => (
            <div key={mask} className="bar">
              <code className="grow clip">{mask}</code>
              <span className="muted">
                {plural(count, "place")}
                {preview.remains.some((remainder) => remainder.mask === mask) ? "" : ", none left"}
              </span>
            </div>
          ))}
          {preview?.remains.map((remainder) => (
            <p key={remainder.mask} className="notice">
              {describeRemainder(remainder)}
            </p>
          ))}
        </section>
        <section aria-label="What the file will hold">
          <div className="bar">
            <h3 className="grow">Every text in the file, once</h3>
            <span className="muted">{plural(preview?.total ?? 0, "text")}</span>
            <input
              type="search"
              aria-label="Find in the export"
              placeholder="Find"
              value={filter}
              onChange={({ target }) => {
                setFilter(target.value);
                setOffset(0);
              }}
            />
          </div>
          <div className="export-texts" tabIndex={0}>
            <WhenReady loaded={loaded}>
              {({ texts, total, offset: first }) =>
                total === 0 ? (
                  <p className="muted">The file will hold no such text.</p>
                ) : (
                  <VirtualRows
                    key={range.filter}
                    total={total}
                    rows={texts}
                    offset={first}
                    rowHeight={26}
                    onNeed={setOffset}
                  >
                    {markedText}
                  </VirtualRows>
                )
              }
            </WhenReady>
          </div>
        </section>
      </div>
    </Modal>
  );
}

function markedText(text: string, key: number): ReactElement {
  return (
    <pre key={key}>{text.split(MARKS).map((part, at) => (at % 2 === 1 ? <mark key={at}>{part}</mark> : part))}</pre>
  );
}
