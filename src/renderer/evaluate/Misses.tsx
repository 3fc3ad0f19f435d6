import type { ReactElement } from "react";
import type { Evaluation, Miss } from "../../lifecycle/workflows/evaluate/report.ts";
import type { Placed } from "../../report/evaluation/Mark.tsx";
import { MISS_HEADINGS, MissRow } from "../../report/evaluation/MissTable.tsx";
import { call } from "../api.ts";
import { VirtualRows } from "../common/VirtualRows.tsx";
import { reporting, update } from "../store.ts";

const TITLES = { turn: "Open this turn of the session", loss: "Play this set-up again up to that step, and open it" };

interface Props extends Placed {
  evaluation: Evaluation;
  isBusy: boolean;
}

export function Misses({ evaluation: { id, sessions }, run: { label, misses }, index, isBusy }: Props): ReactElement {
  const open = (miss: Miss, to: keyof typeof TITLES): Promise<boolean> =>
    reporting(async () => {
      const arriving = await call("openMiss", { id, run: index, miss: misses.indexOf(miss), to });
      if (arriving) update({ view: "session", arriving });
    });
  const table = { label: `Misses of ${label}`, className: "misses", head: MISS_HEADINGS };
  return (
    <VirtualRows total={misses.length} rows={misses} rowHeight={28} table={table}>
      {(miss, position) => (
        <MissRow
          key={position}
          {...{ miss, sessions }}
          renderLink={(to, text) => (
            <button
              type="button"
              className="link"
              title={TITLES[to]}
              disabled={isBusy}
              onClick={() => void open(miss, to)}
            >
              {text}
            </button>
          )}
        />
      )}
    </VirtualRows>
  );
}
