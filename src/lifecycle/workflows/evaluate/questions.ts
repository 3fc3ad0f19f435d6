import { z } from "zod";
import { readJson5 } from "../../support/json-files.ts";

const MAX_QUESTIONS = 200;

const text = z.union([z.string(), z.number().transform(String)]).pipe(z.string().trim().min(1));
/** `expect` is a text that the session holds, and that a right answer repeats. */
export const questionsShape = z.array(z.strictObject({ ask: text, expect: text })).max(MAX_QUESTIONS);
export type Question = z.infer<typeof questionsShape>[number];

export const readQuestions = (file: string): Promise<Question[]> => readJson5(file, questionsShape);
