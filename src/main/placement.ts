import { readFileSync, writeFileSync } from "node:fs";
import { screen, type BrowserWindow, type Rectangle } from "electron";

// Apart from the preferences, because the window opens before the library that reads them is loaded.

const FORMAT_VERSION = 1;

interface Placement {
  bounds?: Rectangle;
  maximized?: boolean;
}

/** A file that is missing or damaged costs only the window's place. */
function read(file: string): Placement & { version: number } {
  try {
    return { version: FORMAT_VERSION, ...(JSON.parse(readFileSync(file, "utf8")) as Placement) };
  } catch {
    return { version: FORMAT_VERSION };
  }
}

/** The display that the window was last on may be gone. */
function isOnScreen({ x, y, width, height }: Rectangle): boolean {
  return screen
    .getAllDisplays()
    .some(
      ({ workArea: area }) =>
        x < area.x + area.width && x + width > area.x && y < area.y + area.height && y + height > area.y,
    );
}

/** Opens a window where the last one was closed. A later release's file is left as it is. */
export function openAsRemembered(file: string, open: (bounds?: Rectangle) => BrowserWindow): BrowserWindow {
  const { version, bounds, maximized } = read(file);
  if (version > FORMAT_VERSION) return open();
  const { x = NaN, y = NaN, width = NaN, height = NaN } = bounds ?? {};
  const window = open(isOnScreen({ x, y, width, height }) ? { x, y, width, height } : undefined);
  if (maximized) window.maximize();
  window.on("close", () => {
    const placement: Placement = { bounds: window.getNormalBounds(), maximized: window.isMaximized() };
    try {
      writeFileSync(file, JSON.stringify({ version: FORMAT_VERSION, ...placement }));
    } catch {
      // A full disk must not keep the window from closing.
    }
  });
  return window;
}
