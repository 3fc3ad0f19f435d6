import { ChevronRight } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { Button } from "../common/buttons.tsx";
import { update, useStore, type State } from "../store.ts";

interface Props {
  view: State["view"];
  label: string;
  /** A badge, in place of the arrow. */
  children?: ReactNode;
}

/** The sidebar's way to a view. */
export function ViewButton({ view, label, children }: Props): ReactElement {
  const isShown = useStore((state) => state.view === view);
  return (
    <Button label={label} aria-label={label} className="line" aria-current={isShown} run={() => update({ view })}>
      <span className="grow clip">{label}</span>
      {children || <ChevronRight size={15} />}
    </Button>
  );
}
