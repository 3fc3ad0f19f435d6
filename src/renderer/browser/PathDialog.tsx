import { CornerLeftUp, File, Folder } from "lucide-react";
import { useState, type ReactElement } from "react";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { call } from "../api.ts";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { useSettled } from "../common/use-settled.ts";
import { useOnce } from "../queries.ts";
import { update, type Choosing } from "../store.ts";

/** The next choice begins where the last was made. */
const last = { folder: "" };
const remember = (folder = ""): void => void (last.folder = folder);

/** Chooses among the server's files, where the desktop would show its own dialog. */
export function PathDialog({ title, of, several, mayBeNew, answer }: Choosing): ReactElement {
  const [folder, setFolder] = useState(last.folder);
  const [typed, setTyped] = useState("");
  const [ticked, setTicked] = useState<string[]>([]);
  const isPath = /^(?:[~/\\]|\w:[/\\])/.test(typed);
  const loaded = useOnce(
    "listFolder",
    { path: folder, filter: useSettled(isPath ? "" : typed) },
    { keepPrevious: true },
  );
  const here = loaded.data?.path;
  const close = (paths: string[]): void => {
    remember(here);
    update({ choosing: undefined });
    answer(paths);
  };
  const enter = (path: string): void => {
    setFolder(path);
    setTyped("");
  };
  const pick = (path: string): void =>
    several
      ? setTicked(ticked.includes(path) ? ticked.filter((each) => each !== path) : [...ticked, path])
      : close([path]);

  async function confirm(): Promise<void> {
    const named = isPath ? typed : typed && (of === "file" || mayBeNew) && `${here}/${typed}`;
    if (!named && of === "file" && ticked.length === 0) throw new Error("Choose a file, or type its path.");
    close(ticked.length > 0 ? ticked : [await call("resolvePath", { path: named || (here ?? folder) })]);
  }

  const label = of === "folder" ? "Choose this folder" : "Choose";
  return (
    <Modal
      title={title}
      wide
      confirm={{ label, run: confirm, onEnter: true }}
      onClose={() => {}}
      onDismiss={() => close([])}
    >
      <div className="bar">
        <button
          type="button"
          className="icon"
          aria-label="Up one folder"
          onClick={() => enter(loaded.data?.parent ?? "")}
        >
          <CornerLeftUp size={16} />
        </button>
        <strong className="clip">{here ?? folder}</strong>
        <span className="muted">on the server</span>
      </div>
      <input
        className="wide-input"
        aria-label="Path or filter"
        placeholder="Type a whole path, or a part of a name"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <div className="path-list">
        <WhenReady loaded={loaded}>
          {({ entries, total }) => (
            <>
              {entries.map(({ name, path, isFolder }) => (
                <button
                  key={name}
                  type="button"
                  className="line"
                  disabled={!isFolder && of === "folder"}
                  aria-pressed={several && !isFolder ? ticked.includes(path) : undefined}
                  onClick={() => (isFolder ? enter(path) : pick(path))}
                >
                  {isFolder ? <Folder size={14} /> : <File size={14} />} <span className="clip">{name}</span>
                </button>
              ))}
              {total > entries.length && (
                <p className="muted">Type a part of a name to see the other {formatCount(total - entries.length)}.</p>
              )}
              {total === 0 && <p className="muted">Nothing is here.</p>}
            </>
          )}
        </WhenReady>
      </div>
    </Modal>
  );
}
