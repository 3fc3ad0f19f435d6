import { useEffect, useState } from "react";
import type { DiskUsage } from "../../lifecycle/runtime/session/manager.ts";
import { call } from "../api.ts";
import { useStore } from "../store.ts";

/** Measuring walks every session's folder, so it waits for a quiet moment. */
const QUIET_MS = 1000;

/** Measured again when a session is added or deleted, and when the one on show has finished its work. */
export function useDiskUsage(): DiskUsage | undefined {
  const [usage, setUsage] = useState<DiskUsage>();
  const sessionCount = useStore((state) => state.app?.sessions.length);
  const isBusy = useStore((state) => Boolean(state.app?.current?.queue.length));
  useEffect(() => {
    if (isBusy || sessionCount === undefined) return undefined;
    const timer = setTimeout(() => void call("diskUsage", undefined).then(setUsage), QUIET_MS);
    return () => clearTimeout(timer);
  }, [sessionCount, isBusy]);
  return usage;
}
