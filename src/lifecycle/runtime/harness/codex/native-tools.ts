import { allows, type Approval } from "../../../domain/turn/approvals.ts";
import type { ToolCall } from "../../../domain/turn/tools.ts";
import type { Recorder } from "../../../recording/recorder.ts";
import type { ToolPolicy, TurnIo } from "../harness.ts";
import { denial, type HookPayload } from "./hooks/wire.ts";

/** Codex's name for its shell in a hook, and OpenClaw's. */
const [NATIVE_SHELL, SHELL] = ["Bash", "exec"];

/** Applies the plugins' policy to the tools that Codex runs itself, for one turn. */
export class NativeTools {
  readonly #io: TurnIo;
  readonly #recorder: Recorder;
  readonly #cwd: string;
  /** Codex runs hooks for our dynamic tools too, which have already had the plugins' own. */
  readonly #dynamic: Set<string | undefined>;
  /** The calls that `before_tool_call` has seen, each with any approval that is left until Codex asks for one. */
  readonly #seen = new Map<string, Approval | undefined>();

  constructor(io: TurnIo, host: { recorder: Recorder; cwd: string; dynamicTools: string[] }) {
    this.#io = io;
    this.#recorder = host.recorder;
    this.#cwd = host.cwd;
    this.#dynamic = new Set(host.dynamicTools);
  }

  /** What the hook command is to print. An empty object is no decision, which Codex does not take for an allow. */
  async onHook(payload: HookPayload): Promise<object> {
    const { hook_event_name: event, tool_name: name = "", tool_use_id: id = "", tool_input: args } = payload;
    if (this.#dynamic.has(name)) return {};
    const call = { id, name: name === NATIVE_SHELL ? SHELL : name, arguments: args };
    return this.#recorder.record("native-hook", payload, async () => {
      if (event === "PreToolUse") return this.#beforeUse(call, payload.openclaw_approval_mode === "report");
      if (event === "PermissionRequest") return this.#permission(call);
      if (event === "PostToolUse") await this.#io.hooks.afterTool(call, { result: payload.tool_response });
      const reason = event === "Stop" && (await this.#io.hooks.beforeFinalize(payload.last_assistant_message ?? ""));
      return reason ? { decision: "block", reason } : {};
    });
  }

  /** Answers an approval that the app-server asks for. A plugin's own requirement takes the place of Codex's. */
  async approve(native: Approval, call?: ToolCall): Promise<boolean> {
    if (!call) return allows(await this.#io.approve(native));
    // Without the relay, as on a remote app-server, this is the plugins' only chance.
    const policy: ToolPolicy = this.#seen.has(call.id)
      ? { approval: this.#seen.get(call.id) }
      : await this.#io.hooks.beforeTool(call);
    this.#seen.set(call.id, undefined);
    // It is too late to change the arguments, and running the old ones is not what the plugin asked for.
    if (policy.blockReason || policy.arguments) return false;
    return allows(await this.#io.approve(policy.approval ?? native));
  }

  /** A deferred approval is never asked when Codex needs none of its own. */
  warnOfUnasked(): void {
    for (const approval of this.#seen.values()) {
      const message =
        approval && `In report mode Codex asked for no approval, so this one was skipped: ${approval.title}`;
      if (message) this.#recorder.log({ level: "warn", message });
    }
  }

  async #beforeUse(call: ToolCall, isReportMode: boolean): Promise<object> {
    const { blockReason, approval, arguments: updatedInput } = await this.#io.hooks.beforeTool(call);
    this.#seen.set(call.id, isReportMode ? approval : undefined);
    if (blockReason) return denial(blockReason);
    if (approval && !isReportMode && !allows(await this.#io.approve(approval)))
      return denial("The call was not approved");
    // Codex takes new input only with an allow, which here leaves its sandbox and approvals in force.
    return updatedInput
      ? { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput } }
      : {};
  }

  async #permission({ name: tool, arguments: input }: ToolCall): Promise<object> {
    const detail = `${tool} ${JSON.stringify(input, undefined, 2)}`;
    const verdict = await this.#io.approve({
      title: "Give Codex this permission?",
      detail,
      cwd: this.#cwd,
      subject: { tool, input },
    });
    if (verdict.by === "nobody") return {};
    return {
      hookSpecificOutput: {
        hookEventName: "PermissionRequest",
        decision: { behavior: allows(verdict) ? "allow" : "deny" },
      },
    };
  }
}
