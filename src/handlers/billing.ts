import type { Application } from "../lifecycle/app/application.ts";
import type { billingRequests } from "../preload/calls/billing.ts";
import type { Handlers } from "../preload/contract.ts";

export function billingHandlers({ billing }: Application): Handlers<typeof billingRequests> {
  return {
    billing: () => billing.status,
    readBill: () => billing.refresh(),
    bill: (scope) => billing.page(scope),
    billRows: ({ by, ...scope }) => billing.rows(scope, by),
    billParts: (scope) => billing.parts(scope),
  };
}
