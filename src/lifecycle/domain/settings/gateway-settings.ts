// The settings in `openclaw.json` that a finding may name. `npm run test:openclaw` holds each to OpenClaw's schema.

/** Each with a value that it can have. `*` stands for a key of the user's, or for an entry of a list. */
export const GATEWAY_SETTINGS = {
  "agents.defaults.heartbeat.isolatedSession": true,
  "agents.defaults.heartbeat.lightContext": true,
  "agents.defaults.heartbeat.every": "2h",
  "agents.defaults.model.fallbacks": ["provider/model"],
  "agents.defaults.bootstrapMaxChars": 20_000,
  "agents.defaults.skills": ["skill"],
  "agents.defaults.compaction.keepRecentTokens": 20_000,
  "agents.defaults.compaction.maxActiveTranscriptBytes": "20mb",
  "agents.defaults.compaction.model": "provider/model",
  "agents.defaults.contextPruning.mode": "cache-ttl",
  "models.providers.*.models.*.contextTokens": 48_000,
  "plugins.slots.contextEngine": "legacy",
  "session.reset.mode": "idle",
  "session.reset.idleMinutes": 240,
  "tools.deny": ["tool"],
  "tools.loopDetection.enabled": true,
};
export type GatewaySetting = keyof typeof GATEWAY_SETTINGS;

export const setting = (path: GatewaySetting): string => path;

export const settingTo = <Path extends GatewaySetting>(path: Path, value: (typeof GATEWAY_SETTINGS)[Path]): string =>
  `${path} to ${JSON.stringify(value)}`;

export const contextTokensOf = ({ provider = "PROVIDER", model }: { provider?: string; model: string }): string =>
  `contextTokens for ${model} in models.providers.${provider}.models`;
