import { RowList } from "../common/RowList.tsx";
import type { Pane } from "./pane.ts";

export const protocolPane: Pane = {
  id: "protocol",
  title: "Protocol",
  about: "The traffic between Turnscope and Codex",
  isFor: (_status, has) => has("host"),
  View: ({ sessionId, rootId }) => (
    <RowList
      sessionId={sessionId}
      list="protocol"
      id={rootId}
      label="Traffic with the app-server"
      empty="This entry did not talk to Codex."
      fromStart
    />
  ),
};
