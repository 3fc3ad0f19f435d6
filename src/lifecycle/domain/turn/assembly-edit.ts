import { z } from "zod";

/** What the user puts in place of parts of a turn's assembly. The whole is checked once it is applied. */
export const assemblyEditShape = z.strictObject({ messages: z.unknown(), systemPromptAddition: z.string() }).partial();
export type AssemblyEdit = z.infer<typeof assemblyEditShape>;
