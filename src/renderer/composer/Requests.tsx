import type { ReactElement } from "react";
import type { Approval, Decision, Question } from "../../lifecycle/domain/turn/approvals.ts";
import type { SessionStatus } from "../../lifecycle/runtime/session/session.ts";
import { plural } from "../../lifecycle/support/basics.ts";
import { Button } from "../common/buttons.tsx";
import { act } from "../store.ts";

/** The approvals and questions that a turn is waiting on. */
export function Requests({ status }: { status: SessionStatus }): ReactElement[] {
  const { id: sessionId, requests, setup } = status;
  return requests.map((request) =>
    "approval" in request ? (
      <ApprovalCard
        key={request.id}
        approval={request.approval}
        rememberedMinutes={Math.ceil(setup.allowAlwaysSeconds / 60)}
        decide={(decision) => act("decide", { sessionId, requestId: request.id, decision })}
      />
    ) : (
      <QuestionCard
        key={request.id}
        questions={request.questions}
        answer={(text) => act("submit", { sessionId, text })}
      />
    ),
  );
}

interface ApprovalProps {
  approval: Approval;
  rememberedMinutes: number;
  decide: (decision: Decision) => void;
}

function ApprovalCard({ approval, rememberedMinutes, decide }: ApprovalProps): ReactElement {
  const { title, detail, reason, cwd, subject } = approval;
  return (
    <section className="notice request" aria-label="Approval" aria-live="polite">
      <div>
        <strong>{title}</strong> {reason}
      </div>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so the keyboard must reach it. */}
      <pre tabIndex={0}>{detail}</pre>
      <div className="bar">
        <Button label="Allow once" className="primary" run={() => decide("allow-once")} />
        {subject && (
          <Button
            label="Allow always"
            title={`Exactly this, in this folder and session, for ${plural(rememberedMinutes, "minute")}`}
            run={() => decide("allow-always")}
          />
        )}
        <Button label="Deny" run={() => decide("deny")} />
        {cwd && <small className="muted grow">in {cwd}</small>}
      </div>
    </section>
  );
}

function QuestionCard({ questions, answer }: { questions: Question[]; answer: (text: string) => void }): ReactElement {
  const isSingle = questions.length === 1;
  return (
    <section className="notice info request" aria-label="Question" aria-live="polite">
      {questions.map(({ id, question, options }) => (
        <div key={id}>
          <strong>{question}</strong>
          <ol>
            {options.map(({ label, description }, index) => (
              <li key={label}>
                {isSingle ? <Button label={label} className="link" run={() => answer(String(index + 1))} /> : label}{" "}
                <span className="muted">{description}</span>
              </li>
            ))}
          </ol>
        </div>
      ))}
      <small className="muted">
        Your next message is the answer{isSingle ? "" : ", a line for each question"}. A number picks an option.
      </small>
    </section>
  );
}
