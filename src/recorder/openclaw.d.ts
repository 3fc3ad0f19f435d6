declare module "openclaw/plugin-sdk/plugin-runtime" {
  export const getPluginRuntimeGatewayRequestScope: (() => { pluginRegistry?: unknown } | undefined) | undefined;
}
