import { ALL_QUIET } from "./chat.ts";

// What OpenClaw itself tells the model, apart from each runtime's own introduction.

export const PRIVATE_REPLIES =
  'Your final text is private: the user does not see it. To answer, call the message tool with action "send".';

export const HEARTBEAT_PROMPT = `This is a heartbeat. If nothing needs attention, reply ${ALL_QUIET}.`;

/** The file is named and not quoted, so that it costs tokens only when it is read. */
export function heartbeatGuidance(heartbeatFile: string | undefined): string {
  const guidance =
    "This turn is a heartbeat, not a message from the user. Do what is due, and interrupt the user only for " +
    "something worth it. Record the outcome with heartbeat_respond.";
  return heartbeatFile ? `${guidance} Read ${heartbeatFile} first: it lists what to check.` : guidance;
}
