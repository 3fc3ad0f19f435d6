import { hash } from "node:crypto";
import { RELAY_EVENTS, type RelayEvent } from "../../../../domain/settings/choices.ts";
import type { Setup } from "../../../../domain/settings/setup.ts";
import { siblingModule } from "../../../../support/spawn.ts";
import { stableJson } from "../../../../support/values.ts";
import { configLayerOn, nodeCommandOn } from "./platform.ts";

/** Each event as Codex's config names it, as its trust key does, and the plugin hook that it feeds. */
const EVENTS: Record<RelayEvent, { name: string; key: string; pluginHook?: string }> = {
  pre_tool_use: { name: "PreToolUse", key: "pre_tool_use", pluginHook: "before_tool_call" },
  post_tool_use: { name: "PostToolUse", key: "post_tool_use", pluginHook: "after_tool_call" },
  permission_request: { name: "PermissionRequest", key: "permission_request" },
  before_agent_finalize: { name: "Stop", key: "stop", pluginHook: "before_agent_finalize" },
};
/** Our own limits end a hook first. Codex would run the tool if its limit did. */
const TIMEOUT_SECONDS = 7 * 86_400;

/** A hook costs a process on each call, so one that no plugin would hear is installed only when named. */
export function relayedEvents(
  { relayEvents, approvalPolicy }: Setup,
  isHeard: (hook: string) => boolean,
): RelayEvent[] {
  const isWanted = (event: RelayEvent): boolean => {
    const { pluginHook } = EVENTS[event];
    // With approvals on, Codex's reviewer and the app-server's own request come first.
    return pluginHook ? isHeard(pluginHook) : approvalPolicy === "never";
  };
  return RELAY_EVENTS.filter((event) => relayEvents?.includes(event) ?? isWanted(event));
}

/** A thread's config for these hooks, with each trusted by its own hash. Codex skips an untrusted one in silence. */
export function hookConfig(
  events: RelayEvent[],
  port: number,
  { hookApprovalMode }: Setup,
  platform = process.platform,
): Record<string, unknown> {
  const command = nodeCommandOn(platform, [
    process.execPath,
    siblingModule(import.meta.url, "command"),
    String(port),
    hookApprovalMode,
  ]);
  const hooks = [{ type: "command", command, timeout: TIMEOUT_SECONDS, async: false, statusMessage: "OpenClaw hooks" }];
  const installed = events.map((event) => EVENTS[event]);
  const trust = installed.map(({ key }) => {
    const trusted_hash = `sha256:${hash("sha256", stableJson({ event_name: key, hooks }))}`;
    return [`${configLayerOn(platform)}:${key}:0:0`, { enabled: true, trusted_hash }] as const;
  });
  return {
    ...Object.fromEntries(installed.map(({ name }) => [`hooks.${name}`, [{ hooks }]])),
    "hooks.state": Object.fromEntries(trust),
  };
}
