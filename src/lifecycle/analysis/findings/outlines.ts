import { sizedOf, type Sized } from "../../domain/sized.ts";
import { derived } from "../../support/derived.ts";
import type { Turn } from "../conversation/conversation.ts";

// What is known of a turn without reading its messages. The rules look here first, since a file can be gigabytes.

/** One for each of `turn.said`. */
export const outlinesOf = derived(
  (turn: Turn): Sized[] => turn.last("mirror")?.indexed?.outlines ?? turn.said.map(sizedOf),
);
