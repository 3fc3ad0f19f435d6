import { toolsListedIn, type ModelRequest } from "../../domain/requests/responses.ts";

/** Whether a request lists a tool of this name, or gives the model a way to find the tools that it does not list. */
export function canReach(request: ModelRequest, name: string): boolean {
  // A model in code mode finds any tool from inside its one `exec`.
  const findsOthers = ({ name: listed, type }: { name: string; type: unknown }): boolean =>
    listed === "tool_search" || (listed === "exec" && type === "custom");
  return toolsListedIn(request).some((tool) => tool.name === name || findsOthers(tool));
}
