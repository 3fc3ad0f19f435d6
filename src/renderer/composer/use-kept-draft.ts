import { useEffect } from "react";
import { call } from "../api.ts";
import { getDraft, setDraft, useDraft } from "../common/drafts.ts";
/** Has a session's draft outlast a restart. */
export function useKeptDraft(sessionId: string, key: string): void {
  const [typed] = useDraft<string | undefined>(key, undefined);
  useEffect(() => {
    const restore = (kept: string): void => void (kept && getDraft(key) === undefined && setDraft(key, kept));
    call("draft", { sessionId }).then(restore, () => undefined);
  }, [sessionId, key]);
  useEffect(() => {
    // What cannot be kept, as on a full disk, is still in the box.
    if (typed !== undefined) call("keepDraft", { sessionId, text: typed }).catch(() => undefined);
  }, [sessionId, typed]);
}
