import type { ReactElement, ReactNode } from "react";
import type { Loaded } from "../queries.ts";

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactElement {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function ErrorNotice({ children }: { children: ReactNode }): ReactElement {
  return (
    <p className="notice error" role="alert">
      {children}
    </p>
  );
}

export function Loading(): ReactElement {
  return <div className="empty loading">Loading…</div>;
}

/** Shows the loading and error states of a query, and `children` once it is ready. */
export function WhenReady<T>({ loaded, children }: { loaded: Loaded<T>; children: (data: T) => ReactNode }): ReactNode {
  if (loaded.state === "loading") return <Loading />;
  return loaded.state === "failed" ? <ErrorNotice>{loaded.error}</ErrorNotice> : children(loaded.data);
}
