import { z } from "zod";

const item = z.object({
  id: z.string(),
  label: z.string(),
  keys: z.string().optional(),
  toolTip: z.string().optional(),
});
export type MenuItem = z.infer<typeof item>;

export const menuRequests = {
  /** The File menu. A line is drawn between two sections, and the recent files follow the last. */
  setMenu: z.object({ sections: z.array(z.array(item)), recent: z.array(item) }),
};
