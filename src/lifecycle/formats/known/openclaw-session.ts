import { isRecord } from "../../support/values.ts";
import type { Fields } from "../index/line-file.ts";
import { promptReportBeside } from "../openclaw/prompt-report.ts";
import type { FileFormat } from "./format.ts";

const isEntry = ({ type, message }: Fields): boolean => type === "session" || (type === "message" && isRecord(message));

export const openclawSession: FileFormat = {
  id: "openclaw-session",
  name: "OpenClaw session",
  holds: "session",
  read: (file) => {
    if (!file.hasLine(isEntry)) return undefined;
    const [{ path }, id] = [file, file.firstField("id")];
    return { readable: path, promptReport: () => promptReportBeside(path, id) };
  },
};
