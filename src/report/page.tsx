import { renderToStaticMarkup } from "react-dom/server";
import { visible } from "../lifecycle/support/visible.ts";
import type { Comparison } from "../lifecycle/workflows/compare/compare.ts";
import { ComparisonReport } from "./ComparisonReport.tsx";
import reportStyles from "./report.css?raw";
import themeStyles from "./theme.css?raw";

/** A comparison as one HTML file that loads nothing and runs nothing. */
export function comparisonPage(comparison: Comparison): string {
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta httpEquiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>{`${comparison.scenario} · Turnscope`}</title>
        <style>{themeStyles + reportStyles}</style>
      </head>
      <body>
        <main className="exported">
          <h1>{comparison.scenario}</h1>
          <ComparisonReport comparison={comparison} />
        </main>
      </body>
    </html>
  );
  return `<!doctype html>${visible(renderToStaticMarkup(page))}`;
}
