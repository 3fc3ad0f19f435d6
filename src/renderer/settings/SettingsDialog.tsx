import { Fragment, useState, type ReactElement } from "react";
import { MODEL_APIS, USUAL_KEY_VARIABLES } from "../../lifecycle/domain/requests/apis.ts";
import {
  APPROVAL_POLICIES,
  APPROVAL_REVIEWERS,
  COMPACTION_POLICIES,
  HOOK_APPROVAL_MODES,
  isOffline,
  MODEL_SOURCES,
  QUEUE_MODES,
  SANDBOXES,
  VISIBLE_REPLIES,
} from "../../lifecycle/domain/settings/choices.ts";
import { keyVariableOf, providerEntryOf } from "../../lifecycle/domain/settings/providers.ts";
import type { Setup } from "../../lifecycle/domain/settings/setup.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { Field, Select } from "../common/fields.tsx";
import { Modal } from "../common/Modal.tsx";
import { confirmChange } from "./confirm-change.ts";
import { pluginPathsOf, PluginSettings } from "./PluginSettings.tsx";
import { setupFields } from "./setup-fields.tsx";
import { SignIn } from "./SignIn.tsx";

const SOURCE_NAMES: Record<Setup["modelSource"], string> = {
  offline: "The offline model, on this machine",
  "offline-hosted": "The offline model, behaving as the hosted service",
  endpoint: "An endpoint",
  "sign-in": "Codex's own sign-in",
};

/** Changes the session on show, and what new sessions start with. */
export function SettingsDialog({ status }: { status: SessionStatus }): ReactElement {
  const [change, setChange] = useState<Partial<Setup>>({});
  const setup = { ...(status.nextSetup ?? status.setup), ...change };
  const set = (more: Partial<Setup>): void => setChange({ ...change, ...more });
  const [wasBusy] = useState(status.queue.length > 0);
  const field = setupFields(setup, set);

  return (
    <Modal title="Settings" confirm={confirmChange("Save", status, change)}>
      {wasBusy && status.queue.length > 0 && (
        <p className="notice info">
          The session is busy. What you save waits above the composer, where you can take it back.
        </p>
      )}
      <PluginSettings
        paths={pluginPathsOf(setup)}
        settings={setup.plugins}
        onChange={(id, settings) => set({ plugins: { ...setup.plugins, [id]: settings } })}
      />
      <h2>Model</h2>
      <Field label="Source">
        <Select
          label="Source"
          value={setup.modelSource}
          options={MODEL_SOURCES}
          nameOf={(source) => SOURCE_NAMES[source]}
          onChange={(modelSource) => set({ modelSource, provider: undefined })}
        />
      </Field>
      {setup.modelSource === "endpoint" && (
        <>
          <Field label="API" help="Codex speaks only openai-responses. The others run on the built-in runtime.">
            <Select
              label="API"
              value={setup.api}
              options={MODEL_APIS}
              onChange={(api) => set({ api, apiKeyEnv: USUAL_KEY_VARIABLES[api] })}
            />
          </Field>
          {field.text("baseUrl")}
          {providerEntryOf(setup) ? (
            <p className="muted">
              The config's provider {setup.provider} gets{" "}
              {keyVariableOf(setup) ? `the key in ${keyVariableOf(setup)}` : "no key"}.
            </p>
          ) : (
            // Another API brings another variable, which this has to show.
            <Fragment key={setup.api}>{field.text("apiKeyEnv")}</Fragment>
          )}
        </>
      )}
      {setup.modelSource !== "offline" && field.text("model")}
      {!isOffline(setup.modelSource) && field.text("serviceTier", "the provider's default")}
      {setup.modelSource === "sign-in" && <SignIn sessionId={status.id} keyVariable={status.setup.apiKeyEnv} />}

      <h2>Context</h2>
      {field.number("tokenBudget", "the model's window")}
      {field.select(
        "compaction",
        COMPACTION_POLICIES,
        "engine-first asks an engine that owns compaction, then Codex. native-only asks Codex alone.",
      )}
      {field.text("workspace", "a scratch folder")}
      {field.toggle("lightweight", "Leaves out project docs, profile files, skills and memory.")}
      {field.names("deniedTools", "such as memory_search, memory_get")}

      <h2>Chat</h2>
      {field.select(
        "visibleReplies",
        VISIBLE_REPLIES,
        "message_tool keeps the final text private unless the agent sends it.",
      )}
      {field.select("queueMode", QUEUE_MODES)}

      <h2>Codex</h2>
      {field.select("sandbox", SANDBOXES)}
      {field.select("approvalPolicy", APPROVAL_POLICIES)}
      {field.select("approvalsReviewer", APPROVAL_REVIEWERS)}
      {field.text("codexCommand", "the bundled one")}
      {field.text("codexUrl", "none, or ws://host:port")}
      {setup.codexUrl && field.text("codexTokenEnv", "none")}

      <h2>Time limits, in seconds</h2>
      {field.number("stepTimeoutSeconds")}
      {field.number("modelTimeoutSeconds")}
      {field.number("compactionTimeoutSeconds")}
      {field.number("interruptGraceSeconds")}
      {field.number("approvalTimeoutSeconds")}

      <h2>Plugins</h2>
      {field.select(
        "hookApprovalMode",
        HOOK_APPROVAL_MODES,
        "report leaves a plugin's approval until Codex asks for its own.",
      )}
      {field.toggle("inspectPlugins", "Attach your editor to port 9229.")}
    </Modal>
  );
}
