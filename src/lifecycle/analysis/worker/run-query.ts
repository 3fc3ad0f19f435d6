import type { ConversationSource } from "../../domain/source.ts";
import { conversationOf, type Conversation } from "../conversation/conversation.ts";
import { queries, type QueryName } from "../queries.ts";

export function runQuery(source: ConversationSource, name: QueryName, args: unknown): unknown {
  return (queries[name] as (conversation: Conversation, args: unknown) => unknown)(conversationOf(source), args);
}
