import type { ComponentType } from "react";
import type { Examination } from "../../lifecycle/analysis/examination.ts";
import type { TimelineEntry } from "../../lifecycle/analysis/views/timeline.ts";
import type { Need } from "../../lifecycle/domain/source.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import type { Loaded } from "../queries.ts";
import type { PaneId } from "./pane-ids.ts";

/** What every pane is given. */
export interface Selected {
  status: SessionStatus;
  sessionId: string;
  entry: TimelineEntry;
  rootId: number;
  spanId?: number;
  findings: Loaded<Examination>;
  /** Another program's file is on show. */
  isImported: boolean;
}

/** One tab of the inspector. `panes.ts` lists them. */
export interface Pane {
  id: PaneId;
  title: string;
  /** One line, for the tab's tooltip. */
  about?: string;
  /** What must be selected for the pane to have anything to show. */
  needs?: "turn" | "history";
  /** Its text is all on the page, where the others page theirs in lists with a filter of their own. */
  findable?: true;
  /** Whether what is on show has this tab. By default everything has. */
  isFor?(status: SessionStatus, has: (need: Need) => boolean): boolean;
  /** Follows the title. */
  Badge?: ComponentType;
  View: ComponentType<Selected>;
}
