import { useEffect, useState, type ReactNode } from "react";
import { isServed } from "../api.ts";
import { act, update } from "../store.ts";

function open(files: File[]): void {
  const [path, pairedWith, ...more] = files.map((file) => window.turnscope.pathOf(file));
  if (more.length > 0) update({ error: "Drop one file, or a session together with its rollout." });
  else if (path) act("openFile", { path, pairedWith });
  else
    update({
      error: isServed
        ? "This page reads the server's files. Copy that one there, and choose Open a file."
        : "That is not a file on this machine. Save it first.",
    });
}

/** Opens a file that is dropped anywhere on the window. Two are opened as a pair. */
export function DropTarget(): ReactNode {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent): void => {
      // What takes a drop for itself, as the composer does an image, has already said so.
      const isOurs = !event.defaultPrevented && event.dataTransfer?.types.includes("Files") === true;
      setIsOver(isOurs && (event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null)));
      if (!isOurs) return;
      event.preventDefault();
      if (event.type === "drop") open([...(event.dataTransfer?.files ?? [])]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return isOver && <div className="drop-target">Drop to open. A session and its rollout open as a pair.</div>;
}
