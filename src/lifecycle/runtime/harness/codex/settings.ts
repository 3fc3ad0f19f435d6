import type { SessionStore } from "../../store/store.ts";
import type { v2 } from "./generated/index.ts";
import { TOKEN_VARIABLE } from "./hooks/wire.ts";
import type { Placement } from "./placement.ts";
import { DIRECT_NAMESPACE } from "./tools.ts";

type Policy = Pick<
  v2.ThreadStartParams,
  "model" | "cwd" | "personality" | "approvalPolicy" | "approvalsReviewer" | "serviceTier"
>;
export type ThreadSettings = Policy & Pick<v2.ThreadStartParams, "sandbox" | "config">;

const SANDBOX_POLICIES = {
  "read-only": { type: "readOnly", networkAccess: false },
  "workspace-write": {
    type: "workspaceWrite",
    writableRoots: [],
    networkAccess: false,
    excludeTmpdirEnvVar: false,
    excludeSlashTmp: false,
  },
} satisfies Record<string, v2.SandboxPolicy>;

const THREAD_CONFIG = {
  "features.default_mode_request_user_input": true,
  "features.request_permissions_tool": true,
  suppress_unstable_features_warning: true,
  "features.code_mode.direct_only_tool_namespaces": [DIRECT_NAMESPACE],
  // The model's own commands inherit Codex's environment too.
  [`shell_environment_policy.set.${TOKEN_VARIABLE}`]: "",
};

/** Codex's personality is off so that the workspace's profile files decide it. A null tier clears an earlier one. */
function policyOf({ setup, workspace: cwd }: SessionStore, { model }: Placement): Policy {
  const { approvalPolicy, approvalsReviewer, serviceTier = null } = setup;
  return { model, cwd, personality: "none", approvalPolicy, approvalsReviewer, serviceTier };
}

/** For `thread/start` and `thread/resume`. */
export async function threadSettings(store: SessionStore, placement: Placement): Promise<ThreadSettings> {
  const { sandbox, lightweight, codexConfig } = store.setup;
  const config = {
    ...THREAD_CONFIG,
    ...(await placement.config()),
    ...codexConfig,
    ...(lightweight && { project_doc_max_bytes: 0 }),
  };
  return { ...policyOf(store, placement), sandbox, config };
}

/** Each turn says these again, so that a change applies to the thread as it is. */
export function turnSettings(
  store: SessionStore,
  placement: Placement,
): Policy & Pick<v2.TurnStartParams, "sandboxPolicy"> {
  return { ...policyOf(store, placement), sandboxPolicy: SANDBOX_POLICIES[store.setup.sandbox] };
}
