import { Check, Copy } from "lucide-react";
import { useCallback, useMemo, useState, type ReactElement } from "react";
import { JsonView, type Props } from "react-json-view-lite";
import { searchPattern } from "../../lifecycle/domain/views/presence.ts";
import { useSought } from "../search/TextFind.tsx";
import { act } from "../store.ts";
import { LongText } from "./LongText.tsx";
import "./reading.css";
import { useSettled } from "./use-settled.ts";

/** A branch of up to this size starts unfolded. */
const SMALL_CHARS = 6000;
/** The tree lays out a string in one piece, which for a longer one would hold up the page. */
const MAX_LINE_CHARS = 50_000;

const STYLE: Props["style"] = {
  container: "json-tree",
  basicChildStyle: "json-node",
  childFieldsContainer: "json-children",
  label: "json-key",
  clickableLabel: "json-key folds",
  stringValue: "json-string",
  numberValue: "json-literal",
  booleanValue: "json-literal",
  nullValue: "json-literal",
  punctuation: "muted",
  expandIcon: "json-fold",
  collapseIcon: "json-fold",
  collapsedContent: "json-folded",
  ariaLables: { collapseJson: "Fold", expandJson: "Unfold" },
};

/** Undefined for what is better shown as text: a bare value, or JSON that was cut for its size. */
function treeOf(json: string): object | undefined {
  const isWhole = /^[[{]/.test(json) && /[\]}]$/.test(json);
  return isWhole && json.split("\n").every(({ length }) => length <= MAX_LINE_CHARS)
    ? (JSON.parse(json) as object)
    : undefined;
}

/** JSON that folds. It unfolds by itself down to whatever a Find box holds. */
export function JsonTree({ json }: { json: string }): ReactElement {
  const data = useMemo(() => treeOf(json), [json]);
  const sought = useSettled(useSought());
  const [copied, setCopied] = useState<string>();
  const isUnfolded = useCallback(
    (level: number, value: unknown) => {
      const text = level === 0 ? "" : JSON.stringify(value);
      return text.length <= SMALL_CHARS || (searchPattern(JSON.stringify(sought).slice(1, -1))?.test(text) ?? false);
    },
    [sought],
  );
  function copy(): void {
    act("copyText", { text: json });
    setCopied(json);
  }
  return (
    <div className="json">
      <button type="button" className="icon" aria-label="Copy the JSON" title="Copy the JSON" onClick={copy}>
        {copied === json ? <Check size={14} /> : <Copy size={14} />}
      </button>
      {data ? (
        <JsonView data={data} style={STYLE} shouldExpandNode={isUnfolded} clickToExpandNode />
      ) : (
        <LongText>{json}</LongText>
      )}
    </div>
  );
}
