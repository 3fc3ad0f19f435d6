import { isRecord } from "../../support/values.ts";
import type { Fields } from "../index/line-file.ts";
import { surroundingsOfFile } from "../openclaw/surroundings.ts";
import type { FileFormat } from "./format.ts";

const isEntry = ({ type, message }: Fields): boolean => type === "session" || (type === "message" && isRecord(message));

export const openclawSession: FileFormat = {
  id: "openclaw-session",
  name: "OpenClaw session",
  holds: "session",
  read: (file) =>
    file.hasLine(isEntry)
      ? { readable: file.path, around: surroundingsOfFile(file.path, file.firstField("id")) }
      : undefined,
};
