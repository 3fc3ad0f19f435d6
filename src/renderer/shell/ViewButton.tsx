import { ChevronRight } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { Button } from "../common/buttons.tsx";
import { update, useStore, type State } from "../store.ts";

interface Props {
  view: State["view"];
  label: string;
  /** In place of merely showing the view. */
  run?: () => void;
  /** A badge, in place of the arrow. */
  children?: ReactNode;
}

/** The sidebar's way to a view. */
export function ViewButton({ view, label, run = () => update({ view }), children }: Props): ReactElement {
  const isShown = useStore((state) => state.view === view);
  return (
    <Button label={label} aria-label={label} className="line" aria-current={isShown} run={run}>
      <span className="grow clip">{label}</span>
      {children || <ChevronRight size={15} />}
    </Button>
  );
}
