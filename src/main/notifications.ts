import { Notification, type BrowserWindow } from "electron";
import type { Notice } from "../lifecycle/app/watching.ts";
import { NOTICE_CHANNEL } from "../preload/bridge.ts";

/** One that is collected no longer hears its click. */
const shown = new Set<Notification>();

/** Linux reads a notification's body as markup, and this text is other people's. */
const asText = (text: string): string =>
  process.platform === "linux" ? text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;") : text;

export function showNotification(window: BrowserWindow, notice: Notice): void {
  const { title, body } = notice;
  const notification = new Notification({ title, body: asText(body) });
  shown.add(notification);
  notification.once("close", () => shown.delete(notification));
  notification.once("click", () => {
    window.show();
    window.webContents.send(NOTICE_CHANNEL, notice);
  });
  notification.show();
}
