import type { Setup } from "./setup.ts";

/** Names a model and where its requests go. It needs no Node, so that the window can use it too. */
export function modelLabel({
  modelSource,
  model,
  baseUrl = "",
}: Pick<Setup, "modelSource" | "model" | "baseUrl">): string {
  switch (modelSource) {
    case "offline":
      return "Offline model";
    case "offline-hosted":
      return `Offline model, as hosted ${model}`;
    case "endpoint":
      return `${model} at ${URL.parse(baseUrl)?.host ?? "an endpoint"}`;
    case "sign-in":
      return `${model} by Codex's sign-in`;
  }
}
