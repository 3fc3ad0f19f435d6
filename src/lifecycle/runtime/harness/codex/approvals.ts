import type { Approval } from "../../../domain/turn/approvals.ts";
import { isRecord } from "../../../support/values.ts";
import type { v2 } from "./generated/index.ts";
import type { CodexAnswer, CodexRequest } from "./protocol.ts";

type ApprovalRequest = Exclude<CodexRequest, { method: "item/tool/call" | "item/tool/requestUserInput" }>;

const pretty = (value: unknown): string => JSON.stringify(value, (_key, item: unknown) => item ?? undefined, 2);

/**
 * What to ask the operator, and what to tell Codex on a yes. That is always a single grant: Codex's own lasting ones
 * match more loosely than `allow-always` may. Undefined for a request that cannot be shown exactly, which is refused.
 */
export function approvalFor(
  { method, params }: ApprovalRequest,
  { item, workspace }: { item?: v2.ThreadItem; workspace: string },
): { approval: Approval; granted: CodexAnswer } | undefined {
  switch (method) {
    case "item/commandExecution/requestApproval": {
      const { command, additionalPermissions: permissions, networkApprovalContext: network } = params;
      const detail = [
        command,
        network && `Network: ${pretty(network)}`,
        permissions && `Permissions: ${pretty(permissions)}`,
      ]
        .filter(Boolean)
        .join("\n");
      const subject = { tool: "exec", input: [params.kind, command, permissions, network] };
      const approval = {
        title: "Run this command?",
        detail,
        reason: params.reason ?? undefined,
        cwd: params.cwd ?? workspace,
        subject,
      };
      return detail ? { approval, granted: { decision: "accept" } } : undefined;
    }
    case "item/fileChange/requestApproval": {
      if (item?.type !== "fileChange") return undefined;
      const changes = item.changes.map(({ kind, path, diff }) => {
        const moved = kind.type === "update" && kind.move_path ? ` → ${kind.move_path}` : "";
        return `${kind.type} ${path}${moved}\n${diff}`;
      });
      const detail = [...changes, ...(params.grantRoot ? [`Also allows writing under ${params.grantRoot}`] : [])].join(
        "\n",
      );
      const subject = { tool: "apply_patch", input: detail };
      const approval = {
        title: "Change these files?",
        detail,
        reason: params.reason ?? undefined,
        cwd: workspace,
        subject,
      };
      return { approval, granted: { decision: "accept" } };
    }
    case "item/permissions/requestApproval": {
      const { permissions, reason, cwd } = params;
      const subject = { tool: "request_permissions", input: permissions };
      const asked = { network: permissions.network ?? undefined, fileSystem: permissions.fileSystem ?? undefined };
      const approval = {
        title: "Grant these permissions for the turn?",
        detail: pretty(asked),
        reason: reason ?? undefined,
        cwd,
        subject,
      };
      return { approval, granted: { permissions: asked, scope: "turn" } };
    }
    case "mcpServer/elicitation/request": {
      const meta = isRecord(params._meta) ? params._meta : {};
      if (params.mode !== "form" || meta.codex_approval_kind !== "mcp_tool_call") return undefined;
      const call = { server: params.serverName, tool: meta.tool_name, arguments: meta.tool_params };
      const subject = { tool: "mcp", input: [call, params.message] };
      const approval = { title: params.message, detail: pretty(call), cwd: workspace, subject };
      return { approval, granted: { action: "accept", content: null, _meta: null } };
    }
  }
}
