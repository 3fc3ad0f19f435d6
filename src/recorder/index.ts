import * as sdk from "openclaw/plugin-sdk/plugin-runtime";
import { RECORDER_EDITION, RECORDER_ID } from "../lifecycle/formats/spool/records.ts";
import { GatewayRecorder, type PluginApi, type Registry } from "./gateway-recorder.ts";

// The plugin that `turnscope watch --install` puts into an OpenClaw. It is built into one file that needs only Node.

const INSTANCE = Symbol.for(`${RECORDER_ID}.${RECORDER_EDITION}`);
const REGISTRIES = Symbol.for("openclaw.pluginRegistryState");

export default function register(api: PluginApi & { runtime: { state: { resolveStateDir(): string } } }): void {
  // Only these two run turns. In any other mode OpenClaw just looks at its plugins, and `runtime` may be out of bounds.
  if (!["full", "discovery"].includes((api as { registrationMode?: string }).registrationMode ?? "full")) return;
  const shared = globalThis as { [INSTANCE]?: GatewayRecorder; [REGISTRIES]?: { activeRegistry?: Registry } };
  shared[INSTANCE] ??= new GatewayRecorder(api.runtime.state.resolveStateDir());
  shared[INSTANCE].register(api, () => [
    sdk.getPluginRuntimeGatewayRequestScope?.()?.pluginRegistry as Registry,
    // When another plugin is reloaded this one is kept, and its scope may go on naming the registry of before.
    shared[REGISTRIES]?.activeRegistry,
  ]);
}
