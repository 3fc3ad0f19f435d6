import { lazy, Suspense, type ReactElement } from "react";
import { LongText } from "./LongText.tsx";
import "./reading.css";

/** A quarter of the page's code, which most launches do not need. */
const Markdown = lazy(() => import("./Markdown.tsx"));
/** Parsing more would hold up the page. */
const MAX_MARKDOWN_CHARS = 20_000;

/** What someone wrote, as Markdown. */
export function Prose({ children: text }: { children: string }): ReactElement {
  return (
    <div className="prose">
      {text.length > MAX_MARKDOWN_CHARS ? (
        <LongText>{text}</LongText>
      ) : (
        <Suspense>
          <Markdown>{text}</Markdown>
        </Suspense>
      )}
    </div>
  );
}
