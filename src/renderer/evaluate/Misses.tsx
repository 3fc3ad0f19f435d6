import { useState, type ReactElement } from "react";
import type { Evaluation, Miss } from "../../lifecycle/workflows/evaluate/report.ts";
import type { Placed } from "../../report/evaluation/Mark.tsx";
import { MissTable } from "../../report/evaluation/MissTable.tsx";
import { call } from "../api.ts";
import { Pager } from "../common/Pager.tsx";
import { update } from "../store.ts";
import { reporting } from "./form.ts";

const PAGE_SIZE = 50;
const TITLES = { turn: "Open this turn of the session", loss: "Play this set-up again up to that step, and open it" };

interface Props extends Placed {
  evaluation: Evaluation;
  isBusy: boolean;
}

export function Misses({ evaluation: { id, sessions }, run: { label, misses }, index, isBusy }: Props): ReactElement {
  const [offset, setOffset] = useState(0);
  const open = (miss: Miss, to: keyof typeof TITLES): Promise<void> =>
    reporting(async () => {
      const arriving = await call("openMiss", { id, run: index, miss: misses.indexOf(miss), to });
      if (arriving) update({ view: "session", arriving });
    });
  return (
    <>
      <Pager
        of={`misses of ${label}`}
        offset={offset}
        total={misses.length}
        pageSize={PAGE_SIZE}
        onChange={setOffset}
      />
      <MissTable
        {...{ label, sessions }}
        misses={misses.slice(offset, offset + PAGE_SIZE)}
        renderLink={(miss, to, text) => (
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
    </>
  );
}
