import type { Lease } from "./pool.ts";

const catalogs = new WeakMap<Lease["connection"], Promise<string[] | undefined>>();

/** As Codex looks a model up: by how its name begins, with or without one namespace before it. */
export function isInCatalog(model: string, catalog: string[]): boolean {
  const names = [model, model.replace(/^[\w-]+\/(?=[^/]*$)/, "")];
  return catalog.some((known) => names.some((name) => name.startsWith(known)));
}

/** Codex gives a way to search for tools only to a model that it knows. If it will not say, the model counts as known. */
export async function canSearchTools(lease: Lease, model: string | undefined): Promise<boolean> {
  if (model === undefined) return true;
  const listing =
    catalogs.get(lease.connection) ??
    lease.call("model/list", { includeHidden: true }).then(
      ({ data }) => data.map((entry) => entry.model),
      () => undefined,
    );
  catalogs.set(lease.connection, listing);
  const catalog = await listing;
  return !catalog || isInCatalog(model, catalog);
}
