import type { ReactElement } from "react";
import type { BillPage } from "../../lifecycle/app/billing.ts";
import { groundsOf } from "../../lifecycle/domain/totals.ts";
import { formatTime } from "../../lifecycle/support/basics.ts";
import { describeEffect } from "../../report/usage.ts";
import { figuresOf, Unseen } from "../common/bill-figures.tsx";
import { Figures } from "../inspector/Figures.tsx";
import { BillChart } from "./BillChart.tsx";
import "./bill.css";

/** The totals and their course over time, with what changed on the way. */
export function Bill({ page }: { page: BillPage }): ReactElement {
  const { totals, changes, unseen } = page;
  return (
    <section className="usage" aria-label="The bill">
      <Figures figures={figuresOf(totals)} />
      <BillChart {...page} />
      {changes.length > 0 && (
        <ol className="changes" aria-label="Changes">
          {changes.map((change, index) => (
            <li key={index}>
              <span className="badge">{index + 1}</span> {formatTime(change.at)}: {change.description}.{" "}
              <span className="muted">{describeEffect(change)}</span>
            </li>
          ))}
        </ol>
      )}
      <p className="muted">{groundsOf(totals)}</p>
      <Unseen sentences={unseen} />
    </section>
  );
}
