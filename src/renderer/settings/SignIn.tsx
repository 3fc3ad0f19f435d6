import { useState, type ReactElement } from "react";
import type { Request } from "../../preload/contract.ts";
import { ErrorNotice } from "../common/states.tsx";
import { useOnce } from "../queries.ts";

type Action = Request<"account">["action"];

/** Signs Codex in under Turnscope's own CODEX_HOME. The user's own Codex is not touched. */
export function SignIn({ sessionId, keyVariable }: { sessionId: string; keyVariable: string }): ReactElement {
  const [asked, setAsked] = useState<{ action: Action; count: number }>({ action: "read", count: 0 });
  const button = (action: Action, label: string): ReactElement => (
    <button type="button" onClick={() => setAsked({ action, count: asked.count + 1 })}>
      {label}
    </button>
  );
  return (
    <div className="notice info">
      <Outcome key={asked.count} sessionId={sessionId} action={asked.action} />
      <div className="bar">
        {button("chatgpt", "Sign in with ChatGPT")}
        {button("key", `Sign in with $${keyVariable}`)}
        {button("sign-out", "Sign out")}
      </div>
    </div>
  );
}

function Outcome(request: Request<"account">): ReactElement {
  const loaded = useOnce("account", request);
  if (loaded.state === "failed") return <ErrorNotice>{loaded.error}</ErrorNotice>;
  if (loaded.state === "loading")
    return <p>{request.action === "chatgpt" ? "Finish signing in in your browser…" : "Asking Codex…"}</p>;
  return (
    <p>
      {loaded.data ? `Signed in with ${loaded.data}.` : "Not signed in. This sign-in is apart from your own Codex's."}
    </p>
  );
}
