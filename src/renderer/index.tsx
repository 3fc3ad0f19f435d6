import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { browserBridge } from "./browser/bridge.ts";
import { listenForKeys } from "./commands/keys.ts";
import "../report/theme.css";
import "../report/report.css";
import "./common/controls.css";
import { keepMenu } from "./commands/menu.ts";
import { ignoreRepeats } from "./commands/repeats.ts";
import { showInFile } from "./files/show-in-file.ts";
import { followApplication } from "./follow-application.ts";
import { queryClient } from "./query-client.ts";
import { App } from "./shell/App.tsx";
import { keepPlace } from "./shell/place.ts";

window.turnscope ??= browserBridge();
window.turnscope.onNoticeClicked(({ file, place }) => showInFile(file, place));
keepPlace();
followApplication();
listenForKeys();
ignoreRepeats();
keepMenu();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
