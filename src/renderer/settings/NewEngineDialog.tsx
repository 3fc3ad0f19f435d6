import { useState, type ReactElement } from "react";
import { call, choosePath } from "../api.ts";
import { Modal } from "../common/Modal.tsx";
import { update } from "../store.ts";

export function NewEngineDialog(): ReactElement {
  const [dir, setDir] = useState("");
  async function create(): Promise<void> {
    await call("newEngine", { dir });
    update({ view: "session" });
  }

  return (
    <Modal title="New engine" confirm={{ label: "Create", run: create, onEnter: true }}>
      <div className="bar">
        <input
          className="grow"
          aria-label="Folder for the new engine"
          placeholder="A new or an empty folder, such as ~/my-engine"
          required
          value={dir}
          onChange={(event) => setDir(event.target.value)}
        />
        <button
          type="button"
          onClick={() =>
            void choosePath({ title: "Choose an empty folder", of: "folder", mayBeNew: true }).then(
              (chosen) => chosen && setDir(chosen),
            )
          }
        >
          Browse…
        </button>
      </div>
      <p>
        This writes a short, typed engine with its manifest, a test, a scenario and a CI workflow, and starts a session
        on it. Open its <code>index.ts</code> in your editor: it reloads whenever you save.
      </p>
      <p className="muted">Like any plugin, it runs as you, with your files and your network.</p>
    </Modal>
  );
}
