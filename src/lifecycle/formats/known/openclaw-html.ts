import { InputError, messageOf } from "../../support/errors.ts";
import type { Fields } from "../index/line-file.ts";
import { asLines, isSessionDocument, parseDocument, readDocument } from "./documents.ts";
import type { FileFormat } from "./format.ts";

/** The page is never rendered or run: the data is taken from it as text. */
const SESSION_DATA = /<script\b[^<>]{0,200}\bid=["']?session-data\b[^<>]{0,200}>([^<]*)/i;

function sessionInPage(html: string): Fields {
  const encoded = SESSION_DATA.exec(html)?.[1];
  if (encoded === undefined)
    throw new InputError("it is a web page, but not OpenClaw's export: it has no session-data element");
  try {
    return parseDocument(Buffer.from(encoded, "base64").toString());
  } catch (error) {
    throw new InputError(`the session in its session-data element is damaged: ${messageOf(error)}`);
  }
}

export const openclawHtml: FileFormat = {
  id: "openclaw-html",
  name: "OpenClaw HTML export",
  holds: "session",
  async read(file) {
    if (!file.text.startsWith("<")) return undefined;
    const document = sessionInPage(await readDocument(file.path));
    if (!isSessionDocument(document)) throw new InputError("its session data has no entries");
    return asLines(document, file.snapshots);
  },
};
