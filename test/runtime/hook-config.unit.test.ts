import { expect, test } from "vitest";
import { DEFAULT_SETUP } from "../../src/lifecycle/domain/settings/setup.ts";
import { hookConfig } from "../../src/lifecycle/runtime/harness/codex/hooks/config.ts";
import { nodeCommandOn } from "../../src/lifecycle/runtime/harness/codex/hooks/platform.ts";

test.for([
  ["linux", "/<session-flags>/config.toml:pre_tool_use:0:0"],
  ["win32", "C:\\<session-flags>\\config.toml:pre_tool_use:0:0"],
] as const)("on %s a hook is trusted under the key that Codex looks for", ([platform, key]) => {
  expect(Object.keys(hookConfig(["pre_tool_use"], 1, DEFAULT_SETUP, platform)["hooks.state"]!)).toEqual([key]);
});

test("on Windows the command means the same in PowerShell and in cmd, whatever its paths hold", () => {
  const command = nodeCommandOn("win32", ["C:\\Users\\O'Neil’s $HOME & %TEMP%\\app.exe", "8080"]);
  const [, encoded] = /^powershell\.exe -NoProfile -NonInteractive -EncodedCommand ([\w+/=]+)$/.exec(command)!;
  const script = Buffer.from(encoded, "base64").toString("utf16le");
  expect(script).toContain("$env:ELECTRON_RUN_AS_NODE = '1'");
  expect(script).toContain("$payload | & 'C:\\Users\\O''Neil’’s $HOME & %TEMP%\\app.exe' '8080' |");
});
