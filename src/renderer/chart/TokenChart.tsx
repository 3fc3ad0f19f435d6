import type { ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import { TOKEN_GROUPS, type TokenGroup } from "../../lifecycle/domain/views/token-groups.ts";
import { formatCount, sum } from "../../lifecycle/support/basics.ts";
import { shortCount, ticksUpTo } from "../../report/axis.ts";
import { useCommands } from "../commands/commands.ts";
import "./chart.css";
import { update, useStore } from "../store.ts";

const ALL_SOURCES = Object.keys(TOKEN_GROUPS) as TokenGroup[];
/** A budget further above the bars than this would flatten them, so it is named instead of drawn. */
const MAX_BUDGET_RATIO = 3;
const LAYERS = { engine: "the engine", "codex-app-server": "Codex" };

/** Each turn's last request, stacked by where its tokens came from. The legend switches sources on and off. */
export function TokenChart({ entries, selectedId }: { entries: TimelineEntry[]; selectedId?: number }): ReactElement {
  const hidden = useStore((state) => state.hiddenSources);
  const columns = entries.filter(({ kind, compactedBy }) => kind === "turn" || compactedBy.length > 0);
  const present = ALL_SOURCES.filter((source) => columns.some(({ tokens }) => tokens?.[source]));
  const shown = present.filter((source) => !hidden.includes(source));
  const totalOf = ({ tokens }: TimelineEntry, sources: TokenGroup[]): number =>
    sum(sources, (source) => tokens?.[source] ?? 0);

  /** Where no request was captured, as in an imported file, the provider's count is all that there is. */
  const undivided = ({ tokens, reported }: TimelineEntry): number => (tokens ? 0 : (reported?.input ?? 0));
  const hasUndivided = columns.some(undivided);

  const tallest = Math.max(0, ...columns.map((entry) => totalOf(entry, shown) + undivided(entry)));
  const budget = columns.findLast(({ setup }) => setup)?.setup?.tokenBudget || undefined;
  const drawsBudget = budget !== undefined && budget <= tallest * MAX_BUDGET_RATIO;
  const top = ticksUpTo(Math.max(tallest, drawsBudget ? budget : 0), 4).at(-1) ?? 1;
  const height = (tokens: number): string => `${(tokens / top) * 100}%`;
  const toggle = (source: TokenGroup): void =>
    update({ hiddenSources: hidden.includes(source) ? hidden.filter((each) => each !== source) : [...hidden, source] });
  useCommands(
    present.map((source) => ({
      group: "Tokens per turn",
      label: `Turn ${shown.includes(source) ? "off" : "on"}: ${TOKEN_GROUPS[source]}`,
      run: () => toggle(source),
    })),
  );

  return (
    <section className="chart" aria-label="Tokens per turn">
      <div className="legend">
        <h2>Tokens per turn</h2>
        {present.map((source) => (
          <label key={source} className={`tone-${source}`}>
            <input type="checkbox" checked={shown.includes(source)} onChange={() => toggle(source)} />
            {TOKEN_GROUPS[source]}
            {!shown.includes(source) &&
              ` (${shortCount(columns.findLast(({ tokens }) => tokens?.[source])?.tokens?.[source] ?? 0)})`}
          </label>
        ))}
        {hasUndivided && (
          <span className="tone-thread">
            <i className="swatch undivided" />
            The provider's count
          </span>
        )}
        <span className="grow" />
        {budget !== undefined && <span>Budget {formatCount(budget)}</span>}
      </div>
      {present.length === 0 && !hasUndivided ? (
        <p className="plot muted">Each request that is captured appears here.</p>
      ) : (
        <div className="plot">
          <span className="axis">{shortCount(top)}</span>
          {drawsBudget && <div className="budget" style={{ bottom: height(budget) }} />}
          {columns.map((entry) => {
            const compacted =
              entry.compactedBy.length > 0 &&
              `Compacted by ${entry.compactedBy.map((layer) => LAYERS[layer]).join(" and ")}`;
            const total = totalOf(entry, present) + undivided(entry);
            const size = total > 0 ? `${formatCount(total)} tokens` : "no request was captured";
            const label = [entry.turn && `Turn ${entry.turn}: ${size}`, compacted].filter(Boolean).join(". ");
            return (
              <button
                key={entry.id}
                type="button"
                className={entry.turn ? "column" : "column narrow"}
                title={label}
                aria-label={label}
                aria-current={entry.id === selectedId}
                onClick={() => update({ selection: { rootId: entry.id }, ...(!entry.turn && { tab: "compaction" }) })}
              >
                {undivided(entry) > 0 && (
                  <i className="tone-thread undivided" style={{ height: height(undivided(entry)) }} />
                )}
                {shown.map((source) => (
                  <i
                    key={source}
                    className={`tone-${source}`}
                    style={{ height: height(entry.tokens?.[source] ?? 0) }}
                  />
                ))}
                {entry.compactedBy.map((layer, index) => (
                  <b key={index} className={layer === "engine" ? "tone-engine-summary" : "tone-native-summary"}>
                    ◆
                  </b>
                ))}
                <small>{(columns.length < 40 || Number(entry.turn) % 5 === 0) && entry.turn}</small>
              </button>
            );
          })}
        </div>
      )}
    </section>
  );
}
