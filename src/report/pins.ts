import type { PinAtTurn } from "../lifecycle/domain/views/pin.ts";
import { TOKEN_GROUPS } from "../lifecycle/domain/views/token-groups.ts";
type Pin = Omit<PinAtTurn, "turn">;

export const describePin = (pin: Pin | undefined): string =>
  describeState(pin) + (pin?.inferredFrom ? ` (inferred from ${pin.inferredFrom}, not seen in a request)` : "");

function describeState(pin: Pin | undefined): string {
  const layers = pin?.keptBy.map((source) => (source === "runtime" && pin.file) || TOKEN_GROUPS[source]).join(", ");
  switch (pin?.state) {
    case "present":
      return layers ? `Present: ${layers}` : "Present in the context";
    case "summary":
      return `Only in a summary: ${layers}`;
    case "gone":
      return `Gone since ${pin.goneSince}`;
    case "not-yet-said":
      return "Not said yet";
    case "not-sent":
      return "No request of this turn is on record";
    default:
      return pin?.doubt ? `Unknown. ${pin.doubt}` : "Unknown";
  }
}
