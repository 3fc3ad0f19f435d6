import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { IconButton } from "./buttons.tsx";

interface Props {
  /** What is paged, in the plural. */
  of: string;
  offset: number;
  pageSize: number;
  total: number;
  onChange: (offset: number) => void;
}

/** Shows nothing when one page holds everything. */
export function Pager({ of, offset, pageSize, total, onChange }: Props): ReactNode {
  const end = Math.min(total, offset + pageSize);
  return (
    total > pageSize && (
      <span className="pager">
        <IconButton
          icon={ChevronLeft}
          repeats
          label={`Earlier ${of}`}
          disabled={offset === 0}
          run={() => onChange(offset - pageSize)}
        />
        {formatCount(offset + 1)}–{formatCount(end)} of {formatCount(total)}
        <IconButton
          icon={ChevronRight}
          repeats
          label={`Later ${of}`}
          disabled={end === total}
          run={() => onChange(end)}
        />
      </span>
    )
  );
}
