import { isSecretName } from "../../support/credentials.ts";
import { addSecret } from "../../support/secrets.ts";

const MAX_DEPTH = 32;
/** A value in one of these may be a key, whatever its name. */
const SECRET_HOLDERS = /^(?:env|headers|serviceAccount)$/;
const KEY_LIKE = /^(?![/~]|https?:)(?=.*\d)\S{16,}$|^(?:Bearer|Basic) /;
/** These name a key, or say that there is none. */
const NO_KEY = /^(?:\w+ )?\$\{\w+\}$|^[A-Z][A-Z_]*_API_KEY$|^(?:ollama|lmstudio|custom)-local$/;

/** From now on, the credentials in OpenClaw's config are masked wherever they turn up. */
export function learnSecrets(config: unknown, isHeld = false, depth = 0): void {
  if (typeof config !== "object" || config === null || depth > MAX_DEPTH) return;
  for (const [name, value] of Object.entries(config)) {
    if (typeof value !== "string") learnSecrets(value, isHeld || SECRET_HOLDERS.test(name), depth + 1);
    else if (!NO_KEY.test(value) && (isSecretName(name) || name === "authTag" || (isHeld && KEY_LIKE.test(value))))
      addSecret(value.replace(/^(?:Bearer|Basic) /, ""));
  }
}
