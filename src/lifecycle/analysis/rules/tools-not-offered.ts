import { HOST_TOOL_NAMES } from "../../domain/turn/tool-names.ts";
import { plural } from "../../support/basics.ts";
import { bodyOf } from "../conversation/steps.ts";
import type { TurnEvidence } from "../findings/evidence.ts";
import type { Hit } from "../findings/finding.ts";
import { atRequest, atStep } from "../findings/links.ts";
import type { Rule } from "../findings/rule.ts";
import { canReach } from "../requests/offered-tools.ts";

function notGivenToThread({ turn }: TurnEvidence): Hit[] {
  const [listing, build] = [turn.last("tools"), turn.last("before_prompt_build")];
  const [registered, offered] = [listing?.output, build?.output?.tools];
  if (!listing || !build || !registered || !offered) return [];
  const namesOf = (tools: { name: string }[]): Set<string> => new Set(tools.map(({ name }) => name));
  const engineId = turn.engine?.id ?? "";
  const load = turn.conversation
    .steps("load-plugin")
    .findLast(
      (step) => step.id < listing.id && (step.input.id === engineId || step.output?.engineIds.includes(engineId)),
    );
  const declared = new Set(load && load.input.declaredTools);
  // The manifest lists what a plugin may register, and its config may choose among that.
  const isByChoice =
    load?.input.hasSwitches && !turn.under(listing, "log").some(({ input }) => input.level === "error");
  const unregistered = isByChoice ? [] : [...declared.difference(namesOf(registered))];
  const withheld = [...declared.intersection(namesOf(registered)).difference(namesOf(offered))];
  const names = unregistered.length > 0 ? unregistered : withheld;
  if (names.length === 0) return [];
  return [
    {
      severity: "warning",
      blame: "engine",
      subject: names.join(),
      message: `Of ${plural(declared.size, "tool")} in the manifest, the thread was not given ${names.join(", ")}, which ${
        unregistered.length > 0 ? "the plugin did not register" : "a hook's toolsAllow left out"
      }.`,
      fix: "Register every tool that contracts.tools names, have its factory return it for this session, and list it in toolsAllow.",
      place: atStep(unregistered.length > 0 ? listing : build),
    },
  ];
}

function notInRequest({ turn }: TurnEvidence): Hit[] {
  const [request] = turn.requests;
  const body = bodyOf(request);
  if (!request || !body) return [];
  const offered = turn.prepared?.tools ?? [];
  const names = offered.map(({ name }) => name).filter((name) => !HOST_TOOL_NAMES.has(name) && !canReach(body, name));
  if (names.length === 0) return [];
  return [
    {
      severity: "warning",
      blame: "codex",
      subject: names.join(),
      message: `The thread was given ${names.join(", ")}, but the request neither lists ${names.length > 1 ? "them" : "it"} nor has a way to search for tools.`,
      fix: "Codex hides a namespace of tools from a model that is not in its catalog. Start a new thread with /new.",
      place: atRequest(request),
    },
  ];
}

const id = "tools-not-offered";
export const toolsNotOffered: Rule[] = [
  { id, version: 2, needs: ["assembly", "host"], scope: "turn", check: notGivenToThread },
  { id, version: 1, needs: ["assembly", "request", "host"], scope: "turn", check: notInRequest },
];
