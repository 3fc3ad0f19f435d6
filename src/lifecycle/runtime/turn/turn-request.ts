import type { ImageBlock } from "../../domain/engine/messages.ts";
import type { Message } from "../../domain/turn/chat.ts";
import type { SteerInlet } from "./steering.ts";

export interface TurnRequest {
  prompt: string;
  images?: ImageBlock[];
  /** When the user sent it. A replay gives the original time. */
  sentAt: number;
  heartbeat?: boolean;
  /** Stops once the prompt is built: nothing is sent or stored. */
  dryRun?: boolean;
  inlet?: SteerInlet<Message>;
  onText(text: string): void;
  /** From here on the thread is free again. */
  onReplied(): void;
}
