import { Trash2 } from "lucide-react";
import type { ReactElement } from "react";
import { formatTime } from "../../lifecycle/support/basics.ts";
import type { KeptListing } from "../../lifecycle/workflows/evaluate/kept.ts";
import { Button, IconButton } from "../common/buttons.tsx";
import { Select } from "../common/fields.tsx";
import { act, showDialog } from "../store.ts";

interface Props {
  kept: KeptListing[];
  /** The one on show. */
  id: string;
  isBusy?: boolean;
  onChoose(id: string): void;
}

/** Chooses among the results that are kept, and exports or deletes the one on show. */
export function KeptResults({ kept, id, isBusy, onChoose }: Props): ReactElement {
  const nameOf = (wanted: string): string => {
    const { title, createdAt = "" } = kept.find((each) => each.id === wanted) ?? {};
    return createdAt ? `${title} · ${formatTime(Date.parse(createdAt))}` : `${title}`;
  };
  return (
    <div className="bar">
      <Select label="Result" value={id} options={kept.map((each) => each.id)} nameOf={nameOf} onChange={onChoose} />
      <span className="grow" />
      {(["html", "json"] as const).map((format) => (
        <Button
          key={format}
          label={`Export ${format.toUpperCase()}`}
          run={() => act("exportEvaluation", { id, format })}
        />
      ))}
      <IconButton
        icon={Trash2}
        label="Delete this result"
        disabled={isBusy}
        run={() => showDialog({ kind: "delete-result", id, name: nameOf(id) })}
      />
    </div>
  );
}
