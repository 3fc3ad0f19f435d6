import { useState, type ReactElement } from "react";
import { call, messageOf } from "../api.ts";
import { Modal } from "../common/Modal.tsx";
import { WhenReady } from "../common/states.tsx";
import { useConversation } from "../queries.ts";

export function EditDialog({ sessionId, spanId }: { sessionId: string; spanId: number }): ReactElement {
  const loaded = useConversation(sessionId, "assembly", { spanId });
  const [editedMessages, setMessages] = useState<string>();
  const [editedAddition, setAddition] = useState<string>();
  const assembly = loaded.data;

  // Only what was touched is sent: the recording's copy has its credentials masked.
  async function apply(): Promise<void> {
    let messages: unknown;
    try {
      messages = editedMessages === undefined ? undefined : JSON.parse(editedMessages);
    } catch (error) {
      throw new Error(`The messages are not JSON: ${messageOf(error)}`, { cause: error });
    }
    const untouched = editedMessages === undefined && editedAddition === undefined;
    await call("resume", {
      sessionId,
      spanId,
      how: "continue",
      edit: untouched ? undefined : { messages, systemPromptAddition: editedAddition },
    });
  }

  return (
    <Modal title="Edit the assembly" wide confirm={{ label: "Apply and continue", run: apply }}>
      <WhenReady loaded={loaded}>
        {() => (
          <>
            <label>
              Instruction addition
              <textarea
                rows={4}
                value={editedAddition ?? assembly?.systemPromptAddition ?? ""}
                onChange={(event) => setAddition(event.target.value)}
              />
            </label>
            <label>
              Messages, as JSON
              <textarea
                className="code edited-messages"
                value={editedMessages ?? JSON.stringify(assembly?.messages, undefined, 2)}
                onChange={(event) => setMessages(event.target.value)}
              />
            </label>
          </>
        )}
      </WhenReady>
    </Modal>
  );
}
