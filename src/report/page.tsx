import type { ReactElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { visible } from "../lifecycle/support/visible.ts";
import type { Comparison } from "../lifecycle/workflows/compare/compare.ts";
import type { Evaluation } from "../lifecycle/workflows/evaluate/report.ts";
import { ComparisonReport } from "./ComparisonReport.tsx";
import evaluationStyles from "./evaluation/evaluation.css?raw";
import { EvaluationReport } from "./evaluation/EvaluationReport.tsx";
import reportStyles from "./report.css?raw";
import themeStyles from "./theme.css?raw";

/** A report as one HTML file that loads nothing and runs nothing. */
function pageOf(title: string, report: ReactElement, styles = ""): string {
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta httpEquiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>{`${title} · Turnscope`}</title>
        <style>{themeStyles + reportStyles + styles}</style>
      </head>
      <body>
        <main className="exported">
          <h1>{title}</h1>
          {report}
        </main>
      </body>
    </html>
  );
  return `<!doctype html>${visible(renderToStaticMarkup(page))}`;
}

export const comparisonPage = (comparison: Comparison): string =>
  pageOf(comparison.scenario, <ComparisonReport comparison={comparison} />);

export const evaluationPage = (evaluation: Evaluation): string =>
  pageOf(evaluation.title, <EvaluationReport evaluation={evaluation} />, evaluationStyles);
