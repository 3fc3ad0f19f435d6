import { useState, type ReactElement } from "react";
import type { ListName } from "../../lifecycle/domain/views/list-names.ts";
import { useConversation } from "../queries.ts";
import { TextFind } from "../search/TextFind.tsx";
import { act, update, useStore } from "../store.ts";
import { Segments } from "./fields.tsx";
import { Journey } from "./Journey.tsx";
import { JsonTree } from "./JsonTree.tsx";
import { LongText } from "./LongText.tsx";
import { WhenReady } from "./states.tsx";

export interface ListRef {
  sessionId: string;
  list: ListName;
  id: number;
}

/** A text of up to this length is taken in at a glance, and needs no box to search it. */
const SHORT_CHARS = 600;

function pinSelection(): void {
  const text = getSelection()?.toString().trim();
  const current = useStore.getState().app?.current;
  if (!text) update({ error: "Select some text first, then pin it." });
  else if (current) act("setPins", { sessionId: current.id, pins: [...current.pins, text] });
}

export function RowDetail({
  sessionId,
  list,
  id,
  index,
  filter,
}: ListRef & { index: number; filter: string }): ReactElement {
  const [view, setView] = useState<"Text" | "JSON" | "Follow">(list === "protocol" ? "JSON" : "Text");
  const loaded = useConversation(sessionId, "row", { list, id, index });
  const phrase = useStore(({ selection: { row, phrase: text } }) =>
    row?.list === list && row.id === id ? text : undefined,
  );
  const isMessage = list === "context" || list === "transcript";
  return (
    <div className="row-detail">
      <WhenReady loaded={loaded}>
        {(detail) => {
          const text = (view === "JSON" ? detail?.json : detail?.text) ?? "";
          return (
            <>
              <div className="bar">
                <Segments
                  label="View"
                  value={view}
                  options={isMessage ? ["Text", "JSON", "Follow"] : ["Text", "JSON"]}
                  onChange={setView}
                />
                <button type="button" onClick={pinSelection}>
                  Pin selected text
                </button>
                <span className="grow" />
                {view !== "Follow" && (text.length > SHORT_CHARS || phrase) && (
                  <TextFind key={phrase} label="Find in this row" within=".row-detail" initial={filter || phrase} />
                )}
              </div>
              {isMessage && view === "Follow" ? (
                <Journey sessionId={sessionId} rootId={id} list={list} index={index} />
              ) : view === "JSON" ? (
                <JsonTree json={text} />
              ) : (
                <div className="side-by-side">
                  <LongText>{text || "There is no text."}</LongText>
                  {detail?.textAfter && <LongText>{detail.textAfter}</LongText>}
                </div>
              )}
            </>
          );
        }}
      </WhenReady>
    </div>
  );
}
