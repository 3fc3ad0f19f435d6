import { create } from "zustand";
import type { TimelineEntry } from "../../lifecycle/analysis/timeline.ts";

type FileDialog =
  | { kind: "browse" }
  | { kind: "try"; fileId: string; entry: TimelineEntry }
  | { kind: "export"; sessionId: string };

export const useFileDialog = create<{ dialog?: FileDialog }>(() => ({}));
export const showFileDialog = (dialog: FileDialog): void => useFileDialog.setState({ dialog });
export const closeFileDialog = (): void => useFileDialog.setState({ dialog: undefined });
