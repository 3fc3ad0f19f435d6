import { ErrorCodes } from "vscode-jsonrpc/node";
import { messageOf } from "../../support/errors.ts";
import { mask } from "../../support/secrets.ts";

const REASONS: Record<string, string> = {
  EACCES: "permission is denied",
  ENOENT: "it is not there, or is a link to nothing",
  ELOOP: "it is a link that leads back to itself",
  [ErrorCodes.PendingResponseRejected]: "its reader ended, most likely for want of memory",
};

/** Why something could not be read, to stand after its path. */
export const reasonOf = (error: unknown): string =>
  REASONS[String((error as NodeJS.ErrnoException).code)] ?? mask(messageOf(error));
