import { createRequire } from "node:module";
import type * as AjvModule from "ajv";
import { masksIn } from "../../formats/plugin/secrets.ts";
import type { PluginSource } from "../../formats/plugin/source.ts";
import { MASK } from "../../support/credentials.ts";
import { InputError, messageOf } from "../../support/errors.ts";

/** A plugin's config, checked against its `configSchema` and with the defaults filled in. */
export function resolvePluginConfig(
  { id, configSchema, uiHints }: PluginSource,
  given: object = {},
): Record<string, unknown> {
  const masks = masksIn(given, ["config"]);
  if (masks.length > 0) {
    throw new InputError(
      `The config of the plugin ${id} has "${MASK}" where a secret was left out: ${masks.join(", ")}. Give the value, or take the key out.`,
    );
  }
  const config: Record<string, unknown> = structuredClone({ ...given });
  // Loaded here, since most launches have no plugin.
  const { Ajv } = createRequire(import.meta.url)("ajv") as typeof AjvModule;
  const ajv = new Ajv({
    useDefaults: true,
    allErrors: true,
    strict: false,
    validateSchema: false,
    validateFormats: false,
  });
  try {
    if (ajv.validate(configSchema ?? {}, config)) return config;
  } catch (error) {
    throw new InputError(`The configSchema of the plugin ${id} is invalid: ${messageOf(error)}`);
  }
  const faults = ajv.errors?.map(({ instancePath, message, params }) => {
    const key = instancePath.replaceAll("/", ".");
    // The window's form shows the label, and a config file has the key.
    const label = uiHints?.[key.slice(1)]?.label;
    const where = label ? `${label} (config${key})` : `config${key}`;
    if (params.additionalProperty) return `${where} has no setting ${JSON.stringify(params.additionalProperty)}`;
    return `${where} ${message}${params.allowedValues ? ` (${JSON.stringify(params.allowedValues)})` : ""}`;
  });
  throw new InputError(`The config of the plugin ${id} is invalid: ${faults?.join("; ")}`);
}
