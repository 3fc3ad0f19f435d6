// What a hook's config must say differently on Windows. Codex skips a hook that it cannot match or start, in silence.

/** How a trust key names the thread's own config: Codex's `synthetic_layer_path` resolves it against the root, or `C:\`. */
export const configLayerOn = (platform: NodeJS.Platform): string =>
  platform === "win32" ? String.raw`C:\<session-flags>\config.toml` : "/<session-flags>/config.toml";

const inSh = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;
/** PowerShell takes curly quotes for straight ones. */
const inPowerShell = (word: string): string => `'${word.replace(/['\u2018-\u201B]/g, "$&$&")}'`;

/** Runs Node in the session's shell. In the window, our own executable is Electron. */
export function nodeCommandOn(platform: NodeJS.Platform, words: string[]): string {
  if (platform !== "win32") return `env ELECTRON_RUN_AS_NODE=1 ${words.map(inSh).join(" ")}`;
  const script = [
    "$ErrorActionPreference = 'Stop'",
    "$env:ELECTRON_RUN_AS_NODE = '1'",
    "$OutputEncoding = [Text.UTF8Encoding]::new($false)",
    "$payload = [IO.StreamReader]::new([Console]::OpenStandardInput(), $OutputEncoding).ReadToEnd()",
    // PowerShell waits for a windowed program, as Electron is, only in a pipeline.
    `$payload | & ${words.map(inPowerShell).join(" ")} | ForEach-Object { [Console]::Out.WriteLine($_) }`,
    "exit $LASTEXITCODE",
  ];
  // That shell is normally PowerShell, and otherwise cmd. Encoded, the script needs the quoting of neither.
  const encoded = Buffer.from(script.join("\n"), "utf16le").toString("base64");
  return `powershell.exe -NoProfile -NonInteractive -EncodedCommand ${encoded}`;
}
