/** The questions about paths that a front end puts to the user. Each resolves with nothing when the user cancels. */
export interface Dialogs {
  /** Any file that can be opened. */
  chooseFile(title: string): Promise<string | undefined>;
  chooseScenario(): Promise<string | undefined>;
}
