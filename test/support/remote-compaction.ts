/** Codex compacts remotely with a provider of this name, and the witness answers with an encrypted summary. */
export const compactingRemotely = ({ baseUrl }) => ({
  codexConfig: {
    model_provider: "remote",
    "model_providers.remote": { name: "OpenAI", base_url: baseUrl, wire_api: "responses" },
  },
});
