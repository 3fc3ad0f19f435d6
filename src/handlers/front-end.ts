import { Output, type OutputKind } from "../lifecycle/support/output.ts";
/** What differs between the desktop and a server, once a call is being answered. */
export interface FrontEnd {
  /** Has `write` make a file, which the user then gets. Undefined when the user cancels. */
  save<T>(suggestedName: string, write: (path: string) => Promise<T>): Promise<T | undefined>;
  openSignIn(url: string): Promise<void>;
}

export const saveText = (frontEnd: FrontEnd, name: string, kind: OutputKind, text: string): Promise<void> =>
  frontEnd.save(name, (path) => new Output(path, kind).write(text));
