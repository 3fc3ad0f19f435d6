import type { KeyboardEvent, ReactElement } from "react";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import type { Need } from "../../lifecycle/domain/source.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { CommandGroup, useCommands } from "../commands/commands.ts";
import { Button } from "../common/buttons.tsx";
import { Empty, Loading } from "../common/states.tsx";
import { overviewPane } from "../overview/OverviewPane.tsx";
import { TextFind } from "../search/TextFind.tsx";
import { update, useStore } from "../store.ts";
import "./inspector.css";
import { PANES } from "./panes.ts";
import { requestPane } from "./RequestPane.tsx";
import { useArrival, useFindings } from "./use-session.ts";

const PANES_WITH_KEYS = 9;

function focusSearchBox(): void {
  const box = document.querySelector<HTMLInputElement>(".pane input[type=search]");
  box?.focus();
  box?.select();
}

function switchByArrow({ key, currentTarget }: KeyboardEvent<HTMLButtonElement>): void {
  const next = { ArrowLeft: currentTarget.previousElementSibling, ArrowRight: currentTarget.nextElementSibling }[key];
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  next.click();
}

interface Props {
  status: SessionStatus;
  entry?: TimelineEntry;
  /** The selected entry has not arrived yet. */
  isAwaited: boolean;
}

export function Inspector({ status, entry, isAwaited }: Props): ReactElement {
  const active = useStore((state) => state.tab);
  const spanId = useStore((state) => state.selection.spanId);
  const phrase = useStore(({ selection }) => (selection.row ? undefined : selection.phrase));
  const isImported = useStore((state) => state.app?.file?.cannotShow !== undefined);
  const watched = useStore((state) => state.app?.file?.watched);
  const findings = useFindings(status);
  useArrival(status.id);
  useCommands([{ label: "Find in the pane", keys: ["Ctrl+F"], run: focusSearchBox }]);

  const has = (need: Need): boolean => !isImported || (watched ?? []).some((each) => each === need);
  const tabs = PANES.filter(({ isFor }) => isFor?.(status, has) ?? true);
  const pane = tabs.find(({ id }) => id === active) ?? (active === "diff" ? overviewPane : requestPane);
  return (
    <div className="inspector">
      <div role="tablist" aria-label="Views of the selection">
        <CommandGroup value="Panes">
          {tabs.map(({ id, title, about, Badge }, index) => (
            <Button
              key={id}
              label={title}
              keys={index < PANES_WITH_KEYS ? [`Ctrl+${index + 1}`] : undefined}
              title={about}
              role="tab"
              aria-selected={id === pane.id}
              tabIndex={id === pane.id ? 0 : -1}
              run={() => update({ tab: id })}
              onKeyDown={switchByArrow}
            >
              {title}
              {Badge && <Badge />}
            </Button>
          ))}
        </CommandGroup>
      </div>
      <div role="tabpanel" aria-label={pane.title} className={`pane ${pane.id}-pane`} tabIndex={0}>
        <CommandGroup value={pane.title}>
          {entry && pane.findable && (
            <TextFind
              key={`${pane.id} ${phrase && `${entry.id} ${phrase}`}`}
              label={`Find in ${pane.title}`}
              within=".pane"
              initial={phrase}
            />
          )}
          {isAwaited ? (
            <Loading />
          ) : !entry ||
            (pane.needs && entry.kind !== "turn" && !(pane.needs === "history" && entry.kind === "import")) ? (
            <Empty title="No turn is selected">
              {entry ? "Choose one in the conversation or on the map." : "What happens in a turn is shown here."}
            </Empty>
          ) : (
            <pane.View {...{ status, entry, spanId, findings, isImported }} sessionId={status.id} rootId={entry.id} />
          )}
        </CommandGroup>
      </div>
    </div>
  );
}
