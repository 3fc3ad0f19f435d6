import type { ReactElement } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";

/** The window goes nowhere and loads nothing, so links and images stay text, as HTML does by default. */
const INERT: Components = {
  a: ({ href, children }) => <u title={href}>{children}</u>,
  img: ({ src, alt }) => <i title={src}>[image{alt && `: ${alt}`}]</i>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

export default function Markdown({ children }: { children: string }): ReactElement {
  return (
    <ReactMarkdown remarkPlugins={[gfm]} components={INERT}>
      {children}
    </ReactMarkdown>
  );
}
