import type { ImageBlock } from "../engine/messages.ts";

/** What an agent answers to a heartbeat when there is nothing to tell. */
export const ALL_QUIET = "HEARTBEAT_OK";

/** Something said in the chat during a turn, beyond the prompt's text. */
export interface ChatMessage {
  /** The first two are the user's. `media` is an image from a tool or from Codex. */
  via: "attachment" | "steer" | "message" | "media" | "notification" | "final";
  text?: string;
  images?: ImageBlock[];
  /** The agent wrote it, but the chat was not sent it. */
  private?: boolean;
  /** Of a steered message. */
  sentAt?: number;
}

/** What the user typed and attached. */
export interface Message {
  text: string;
  images: ImageBlock[];
  sentAt: number;
  /** It stands for a command or a change of settings, which no turn takes. */
  isCommand?: boolean;
}
