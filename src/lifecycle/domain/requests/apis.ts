// Nothing here needs Node, so that the window can list these too.

/** The model APIs that Turnscope speaks, by OpenClaw's names for them. Codex speaks only the first. */
export const MODEL_APIS = [
  "openai-responses",
  "openai-completions",
  "anthropic-messages",
  "google-generative-ai",
  "ollama",
] as const;
export type ModelApiId = (typeof MODEL_APIS)[number];

/** Where the users of each API's own vendor keep their key. */
export const USUAL_KEY_VARIABLES: Record<ModelApiId, string> = {
  "openai-responses": "OPENAI_API_KEY",
  "openai-completions": "OPENAI_API_KEY",
  "anthropic-messages": "ANTHROPIC_API_KEY",
  "google-generative-ai": "GEMINI_API_KEY",
  ollama: "OLLAMA_API_KEY",
};
