import type { ChangeNotice } from "../../lifecycle/app/state.ts";
import type { Notice } from "../../lifecycle/app/watching.ts";
import type { Bridge, Reply } from "../../preload/bridge.ts";
import type { DeviceHandlers } from "../../preload/contract.ts";
import { refreshAll } from "../query-client.ts";
import { openRequestInAddress } from "../shell/place.ts";
import { update, useStore } from "../store.ts";
import { Connection, type Pushed } from "./connection.ts";

const DEVICE: DeviceHandlers = {
  setMenu() {},
  copyText: ({ text }) => navigator.clipboard.writeText(text),
  choosePaths: (request) => new Promise((answer) => update({ choosing: { ...request, answer } })),
};

function download(href: string): void {
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

/** With one tag, the tabs that all hear of it show it once. */
function showNotification(notice: Notice, onClick: (notice: Notice) => void): void {
  const notification = new Notification(notice.title, { body: notice.body, tag: notice.title });
  notification.onclick = (): void => {
    focus();
    onClick(notice);
  };
}

/** What stands in for the desktop's preload script when the page is served. */
export function browserBridge(): Bridge {
  let [onChanged, onNoticeClicked] = [(_notices: ChangeNotice[]): void => {}, (_notice: Notice): void => {}];
  const connection = new Connection(openRequestInAddress(), {
    onPushed(message: Pushed) {
      if (message.type === "changed") onChanged(message.notices);
      else if (message.type === "download") download(message.url);
      else if (window.Notification?.permission === "granted") showNotification(message.notice, onNoticeClicked);
    },
    onTrouble(trouble) {
      // Whatever changed meanwhile went untold.
      if (useStore.getState().trouble && !trouble) refreshAll();
      update({ trouble });
    },
  });
  return {
    async call(method, request) {
      // A browser asks only in answer to a click.
      if (method === "startWatching") void window.Notification?.requestPermission();
      if (!Object.hasOwn(DEVICE, method)) return connection.call(method, request);
      const handle = DEVICE[method as keyof DeviceHandlers] as (request: unknown) => unknown;
      return JSON.stringify({ value: await handle(request) } satisfies Reply<unknown>);
    },
    onChanged: (listener) => void (onChanged = listener),
    onNoticeClicked: (listener) => void (onNoticeClicked = listener),
    onMenu() {},
    pathOf: () => "",
  };
}
