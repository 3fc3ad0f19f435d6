import { z } from "zod";

const item = z.object({
  id: z.string(),
  label: z.string(),
  keys: z.string().optional(),
  toolTip: z.string().optional(),
});
export type MenuItem = z.infer<typeof item>;

/** What is asked of the machine that the user sits at. A browser answers these itself. */
export const deviceRequests = {
  /** The File menu. A line is drawn between two sections, and the recent files follow the last. */
  setMenu: z.object({ sections: z.array(z.array(item)), recent: z.array(item) }),
  copyText: z.object({ text: z.string() }),
  /** With `mayBeNew`, of a folder that need not be there yet. */
  choosePaths: z.object({
    title: z.string(),
    of: z.enum(["file", "folder"]),
    several: z.boolean().optional(),
    mayBeNew: z.boolean().optional(),
  }),
};

export interface DeviceResponses {
  /** None when the user cancels. */
  choosePaths: string[];
}
