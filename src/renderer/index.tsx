import { createRoot } from "react-dom/client";
import "../report/theme.css";
import "../report/report.css";
import "./common/controls.css";
import { App } from "./shell/App.tsx";
import { keepPlace } from "./shell/place.ts";
import { refresh } from "./store.ts";

keepPlace();
window.turnscope.onChanged(refresh);
refresh();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
