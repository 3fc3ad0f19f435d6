import { contextBridge, ipcRenderer, webUtils } from "electron";
import { CALL_CHANNEL, CHANGED_CHANNEL, PARSED_CHANNEL, type Bridge } from "./bridge.ts";

const bridge: Bridge = {
  call: (method, request) => ipcRenderer.invoke(CALL_CHANNEL, method, request) as Promise<string>,
  onChanged: (listener) => void ipcRenderer.on(CHANGED_CHANNEL, () => listener()),
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld("turnscope", bridge);
document.addEventListener("readystatechange", () => ipcRenderer.send(PARSED_CHANNEL), { once: true });
