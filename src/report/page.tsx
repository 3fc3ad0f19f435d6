import { renderToStaticMarkup } from "react-dom/server";
import { visible } from "../lifecycle/support/visible.ts";
import type { Evaluation } from "../lifecycle/workflows/evaluate/report.ts";
import evaluationStyles from "./evaluation/evaluation.css?raw";
import { EvaluationReport } from "./evaluation/EvaluationReport.tsx";
import reportStyles from "./report.css?raw";
import themeStyles from "./theme.css?raw";

/** A report as one HTML file that loads nothing and runs nothing. */
export function evaluationPage(evaluation: Evaluation): string {
  const { title } = evaluation;
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta httpEquiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>{`${title} · Turnscope`}</title>
        <style>{themeStyles + reportStyles + evaluationStyles}</style>
      </head>
      <body>
        <main className="exported">
          <h1>{title}</h1>
          <EvaluationReport evaluation={evaluation} />
        </main>
      </body>
    </html>
  );
  return `<!doctype html>${visible(renderToStaticMarkup(page))}`;
}
