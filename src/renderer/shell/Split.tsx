import { useState, type ReactElement, type ReactNode } from "react";
import { Group, Panel, Separator, type GroupProps } from "react-resizable-panels";
import { act, useStore } from "../store.ts";

interface Props {
  /** Names the left side, for the handle's label and for remembering its width. */
  name: string;
  /** Inside another split, give a share: pixels would be measured before that one has found its own size. */
  left: { defaultSize: number | `${number}%`; minSize: number; maxSize?: number };
  minRightSize?: number;
  children: [left: ReactNode, right: ReactNode];
}

/** Two panes side by side. Where the user puts the border between them is kept between launches. */
export function Split({ name, left, minRightSize, children: [leftPane, rightPane] }: Props): ReactElement {
  const [defaultLayout] = useState(() => useStore.getState().app?.layouts[name]);
  const onLayoutChanged: GroupProps["onLayoutChanged"] = (shown, { isUserInteraction, requestedLayout = shown }) => {
    if (isUserInteraction) act("keepLayout", { name, layout: requestedLayout });
  };
  const id = name.replaceAll(" ", "-");
  return (
    <Group className="grow" disableCursor defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
      <Panel id={id} {...left}>
        {leftPane}
      </Panel>
      <Separator className="separator" aria-label={`Resize the ${name}`} />
      <Panel id={`beside-${id}`} minSize={minRightSize}>
        {rightPane}
      </Panel>
    </Group>
  );
}
