import type { ReactElement, ReactNode } from "react";
import type { Finding } from "../../lifecycle/analysis/findings/finding.ts";
import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import type { FileRequest } from "../../lifecycle/formats/index/status.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { call, messageOf } from "../api.ts";
import { update } from "../store.ts";

// The ways from a table of sessions into one of them.

const LISTED_FINDINGS = 4;

async function open(file: FileRequest, place?: ViewLink): Promise<void> {
  update({ error: undefined });
  try {
    const sessionId = await call("openFile", file);
    if (sessionId !== undefined) update({ view: "session", arriving: place && { sessionId, place } });
  } catch (error) {
    update({ error: messageOf(error) });
  }
}

interface LinkProps {
  file: FileRequest;
  place?: ViewLink;
  title: string;
  children: ReactNode;
}

export function Link({ file, place, title, children }: LinkProps): ReactElement {
  return (
    // The second click of two would start the opening again.
    <button type="button" className="line" title={title} onClick={({ detail }) => detail < 2 && void open(file, place)}>
      {children}
    </button>
  );
}

export function FindingLinks({ file, findings }: { file: FileRequest; findings: Finding[] }): ReactElement {
  return (
    <>
      {findings.slice(0, LISTED_FINDINGS).map(({ rule, severity, message, place, causedBy }, index) => (
        <Link key={index} file={file} place={place} title={`${severity}: ${message}`}>
          <span className="evidence">
            {causedBy && <span title={`Because of ${causedBy}`}>↳ </span>}
            <span className={`badge tone-${severity}`}>{rule}</span> {message}
          </span>
        </Link>
      ))}
      {findings.length > LISTED_FINDINGS && (
        <small className="muted">and {formatCount(findings.length - LISTED_FINDINGS)} more</small>
      )}
    </>
  );
}
