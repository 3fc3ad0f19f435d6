import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import "../report/theme.css";
import "../report/report.css";
import "./common/controls.css";
import { listenForKeys } from "./commands/keys.ts";
import { keepMenu } from "./commands/menu.ts";
import { ignoreRepeats } from "./commands/repeats.ts";
import { followApplication } from "./follow-application.ts";
import { queryClient } from "./query-client.ts";
import { App } from "./shell/App.tsx";
import { keepPlace } from "./shell/place.ts";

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
