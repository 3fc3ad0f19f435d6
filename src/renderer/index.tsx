import { createRoot } from "react-dom/client";
import "../report/theme.css";
import "../report/report.css";
import "./common/controls.css";
import { call } from "./api.ts";
import { askAhead } from "./common/use-query.ts";
import { App } from "./shell/App.tsx";
import { keepPlace } from "./shell/place.ts";
import { refresh } from "./store.ts";
import { NEWEST_ENTRIES } from "./timeline/newest.ts";

async function connect(): Promise<void> {
  const { current } = await call("desk", undefined);
  if (current) await askAhead("query", { sessionId: current.id, name: "timeline", args: NEWEST_ENTRIES });
  window.turnscope.onChanged(refresh);
  refresh();
}

keepPlace();
void connect();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
