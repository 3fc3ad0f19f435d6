import { isOnPath, output, progress, run, SetupError } from "./shell.js";

/** Electron's libraries, each with the Debian package that brings it and what it needs in turn. */
const LIBRARIES = {
  "libgtk-3.so.0": "libgtk-3-0",
  "libnss3.so": "libnss3",
  "libasound.so.2": "libasound2",
  "libgbm.so.1": "libgbm1",
};

const CJK_FONTS = "fonts-noto-cjk";

export function ensureSystemPackages({ virtualDisplay, browser = false }) {
  if (process.platform !== "linux") return;
  const linkable = output("/sbin/ldconfig", ["-p"]);
  const missing = Object.entries(LIBRARIES)
    .filter(([library]) => linkable !== undefined && !linkable.includes(library))
    .map(([, debianPackage]) => debianPackage);
  if (!output("fc-list", [])) missing.push("fontconfig", "fonts-dejavu-core");
  if (!output("fc-list", [":lang=ja"])) {
    if (process.getuid() === 0 && isOnPath("apt-get")) missing.push(CJK_FONTS);
    else progress(`No font here shows Chinese, Japanese or Korean. On Debian, ${CJK_FONTS} has one.`);
  }
  if (virtualDisplay && !(isOnPath("xvfb-run") && isOnPath("xauth"))) missing.push("xvfb", "xauth");
  if (browser && !isOnPath("chromium")) missing.push("chromium");
  if (missing.length === 0) return;

  if (!isOnPath("apt-get")) {
    throw new SetupError(`Install your distribution's equivalents of these Debian packages: ${missing.join(" ")}`);
  }
  if (process.getuid() !== 0) {
    const command = `sudo apt-get update && sudo apt-get install -y ${missing.map(localName).join(" ")}`;
    throw new SetupError(`Some system packages are missing. Install them, then run this again:\n\n  ${command}`);
  }
  progress(`Installing system packages: ${missing.join(" ")}`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" }, stdio: ["ignore", "ignore", 2] };
  run("apt-get", ["update", "-qq"], options);
  run("apt-get", ["install", "-y", "-qq", ...missing.map(localName)], options);
}

/** Newer Debian and Ubuntu releases renamed libraries for 64-bit time. */
function localName(name) {
  return output("apt-cache", ["show", `${name}t64`]) ? `${name}t64` : name;
}
