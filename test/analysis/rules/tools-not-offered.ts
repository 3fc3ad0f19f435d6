import type { RuleCases } from "../../support/rule-cases.ts";
import { sketch } from "../../support/sketch.ts";

const tools = ["recall", "expand"];
const manifest = { declaredTools: tools };

export default {
  triggers: {
    "a tool that was not registered": {
      given: () => sketch({ manifest, tools: ["recall"] }).turn(),
      is: "warning engine",
      says: /not given expand, which the plugin did not register/,
      at: "step: tools",
    },
    "a tool that a hook left out": {
      given: () => sketch({ manifest, tools, hook: { toolsAllow: ["recall"] } }).turn(),
      is: "warning engine",
      says: /not given expand, which a hook's toolsAllow left out/,
      at: "step: before_prompt_build",
    },
    "tools that the request lacks": {
      given: () => sketch({ tools, request: (body) => ({ ...body, tools: [] }) }).turn(),
      is: "warning codex",
      says: /given recall, expand, but the request neither lists them/,
      at: "request: request",
    },
  },
  nearMisses: {
    "a tool that the config may have switched off": {
      given: () => sketch({ manifest: { ...manifest, hasSwitches: true }, tools: ["recall"] }).turn(),
    },
    "all that the manifest declares": { given: () => sketch({ manifest, tools }).turn() },
    "tools behind a search": {
      given: () => sketch({ tools, request: (body) => ({ ...body, tools: [{ type: "tool_search" }] }) }).turn(),
    },
  },
} satisfies RuleCases;
