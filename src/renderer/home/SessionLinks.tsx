import type { ReactElement, ReactNode } from "react";
import type { Finding } from "../../lifecycle/analysis/findings/finding.ts";
import { describeHarm } from "../../lifecycle/domain/views/cost.ts";
import type { ViewLink } from "../../lifecycle/domain/views/link.ts";
import type { FileRequest } from "../../lifecycle/formats/index/status.ts";
import { formatCount } from "../../lifecycle/support/basics.ts";
import { showInFile } from "../files/show-in-file.ts";

// The ways from a table of sessions into one of them.

const LISTED_FINDINGS = 4;

interface LinkProps {
  file: FileRequest;
  place?: ViewLink;
  title: string;
  children: ReactNode;
}

export function Link({ file, place, title, children }: LinkProps): ReactElement {
  return (
    <button type="button" className="line" title={title} onClick={() => showInFile(file, place)}>
      {children}
    </button>
  );
}

export function FindingLinks({ file, findings }: { file: FileRequest; findings: Finding[] }): ReactElement {
  return (
    <>
      {findings.slice(0, LISTED_FINDINGS).map(({ rule, severity, message, place, causedBy, cost }, index) => (
        <Link key={index} file={file} place={place} title={`${severity}: ${message}`}>
          <span className="evidence">
            {causedBy && <span title={`Because of ${causedBy}`}>↳ </span>}
            <span className={`badge tone-${severity}`}>{rule}</span> <strong>{describeHarm(cost)}</strong> {message}
          </span>
        </Link>
      ))}
      {findings.length > LISTED_FINDINGS && (
        <small className="muted">and {formatCount(findings.length - LISTED_FINDINGS)} more</small>
      )}
    </>
  );
}
