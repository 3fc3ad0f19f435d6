import { z } from "zod";
import { TOOLS } from "../../domain/turn/tool-names.ts";
import { pathInside } from "../workspace/files.ts";
import { readImage } from "../workspace/images.ts";
import { defineTool } from "./define.ts";

export const messageTool = defineTool(
  {
    name: TOOLS.message,
    description: "Send a message or an image to the user's chat now.",
    input: z
      .object({
        action: z.literal("send"),
        message: z.string().optional(),
        media: z.string().optional().describe("The path of an image in the workspace."),
      })
      .refine(({ message, media }) => message?.trim() || media, "give a message, media or both"),
  },
  async ({ message, media }, { workspace, chat }) => {
    const images = media ? [await readImage(await pathInside(workspace, media))] : undefined;
    chat.add({ via: "message", text: message, images });
    return "Sent.";
  },
);

/** Always in the catalog, since one that changed for a heartbeat would cost the thread. */
export const heartbeatTool = defineTool(
  {
    name: TOOLS.heartbeat,
    description: "Record the outcome of a heartbeat, and whether to notify the user.",
    input: z.object({
      outcome: z.enum(["no_change", "progress", "done", "blocked", "needs_attention"]),
      notify: z.boolean(),
      summary: z.string(),
      notificationText: z.string().optional().describe("What the user is sent; by default the summary."),
    }),
  },
  ({ notify, summary, notificationText }, { chat }) => {
    chat.respondToHeartbeat(notify ? notificationText || summary : undefined);
    return "Recorded.";
  },
);

export const yieldTool = defineTool(
  {
    name: TOOLS.yield,
    description: "End this turn now, to wait for something outside it.",
    catalogMode: "direct-only",
    input: z.object({ message: z.string().optional() }),
  },
  () => "Yielded.",
);
