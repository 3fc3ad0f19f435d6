import { useMemo } from "react";
import type { ContextMap } from "../../lifecycle/analysis/views/map/context-map.ts";
import { useSettled } from "../common/use-settled.ts";
import { useConversation, type Loaded } from "../queries.ts";
import type { Range } from "./range.ts";

/** The whole conversation, with finer columns for `range` once it has stopped moving. Zooming never waits for them. */
export function useMap(sessionId: string, range: Range | undefined, traced?: string): Loaded<ContextMap> {
  const wanted = range ? { from: Math.max(1, Math.floor(range.start)), to: Math.ceil(range.end) + 1 } : {};
  const settled = JSON.parse(useSettled(JSON.stringify(wanted))) as typeof wanted;
  const whole = useConversation(sessionId, "contextMap", { traced }, { keepPrevious: true });
  const part = useConversation(sessionId, "contextMap", { ...settled, traced }, { keepPrevious: true }).data;

  const data = useMemo(() => {
    const [first, last] = [part?.columns[0]?.turn, part?.columns.at(-1)?.turn];
    if (!whole.data || !part || first === undefined || last === undefined) return whole.data;
    const { columns, marks, turns } = whole.data;
    return {
      turns,
      stride: part.stride,
      columns: [
        ...columns.filter(({ turn }) => turn < first),
        ...part.columns,
        ...columns.filter(({ turn }) => turn > last),
      ],
      marks: [...marks.filter(({ after }) => after < first - 1 || after > last), ...part.marks],
    };
  }, [whole.data, part]);
  return whole.state === "ready" && data ? { ...whole, data } : whole;
}
