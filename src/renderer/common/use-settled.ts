import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 200;

/** What has been typed, once the typing pauses. For work that is too slow to do on each key. */
export function useSettled(typed: string): string {
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_PAUSE_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}
