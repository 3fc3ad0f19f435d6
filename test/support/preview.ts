import { disposableCopyOf, previewIn } from "../../src/lifecycle/workflows/replay/preview.ts";

export const preview = async (manager, session, draft: string) =>
  previewIn(manager, await disposableCopyOf(manager, session), draft);
