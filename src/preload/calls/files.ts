import { z } from "zod";
import type { ExportReport } from "../../lifecycle/app/commands/export.ts";
import type { FolderListing } from "../../lifecycle/app/folders.ts";
import { fileRequestShape } from "../../lifecycle/app/preferences.ts";
import { MIN_MASK_CHARS, type ExportPreview, type Remainder } from "../../lifecycle/recording/export-request.ts";
import { none, ofSession } from "./shapes.ts";

const MAX_MASKS = 200;
const MAX_PAGE = 500;

const masked = ofSession.extend({
  masks: z.array(z.string().min(MIN_MASK_CHARS).max(1000).regex(/^.*$/)).max(MAX_MASKS),
});

export const fileRequests = {
  openFile: fileRequestShape,
  listFolder: z.object({ path: z.string(), filter: z.string() }),
  resolvePath: z.object({ path: z.string() }),
  cancelOpening: none,
  closeFile: z.object({ path: z.string() }),
  previewExport: masked.extend({ filter: z.string(), offset: z.int().min(0), limit: z.int().positive().max(MAX_PAGE) }),
  exportRecording: masked,
  /** Without an address, it asks for a file. */
  exportTraces: ofSession.extend({
    content: z.boolean(),
    address: z.url({ protocol: /^https?$/, error: "Give an address such as http://localhost:4318" }).optional(),
  }),
  cancelExport: none,
};

export interface FileResponses {
  /** The file's id. Undefined when the user cancels. */
  openFile: string | undefined;
  listFolder: FolderListing;
  resolvePath: string;
  previewExport: ExportPreview;
  /** What the saved file still holds of the masks. Undefined when the user cancels. */
  exportRecording: Remainder[] | undefined;
  exportTraces: ExportReport | undefined;
}
