import type { SessionManager } from "../runtime/session/manager.ts";
import type { Session } from "../runtime/session/session.ts";
import type { SessionListing } from "../runtime/store/store.ts";

/** `approval` and `question` are what the session waits for. */
export type SessionActivity = "running" | "paused" | "approval" | "question";

export interface ListedSession extends SessionListing {
  activity?: SessionActivity;
}

function activityOf({ runner, isBusy }: Session): SessionActivity | undefined {
  const [request] = runner.operator.pending;
  if (request) return "approval" in request ? "approval" : "question";
  return runner.stepper.pause ? "paused" : isBusy ? "running" : undefined;
}

/** The window's list. Reading it takes a file for each session, so it is kept, and those that are open correct it. */
export class SessionList {
  readonly #manager: SessionManager;
  #listings: SessionListing[] = [];

  constructor(manager: SessionManager) {
    this.#manager = manager;
  }

  /** Newest first. */
  get sessions(): ListedSession[] {
    return this.#listings.map((listing) => {
      const live = this.#manager.live(listing.id);
      return live ? { ...listing, title: live.store.state.title, activity: activityOf(live) } : listing;
    });
  }

  has(id: string): boolean {
    return this.#listings.some((listing) => listing.id === id);
  }

  /** Returns what it leaves out: the previews' copies. */
  read(): SessionListing[] {
    const all = this.#manager.list();
    this.#listings = all.filter(({ disposable }) => !disposable);
    return all.filter(({ disposable }) => disposable);
  }

  /** Before a session closes. */
  keepTitle({ id, store }: Session): void {
    this.#listings = this.#listings.map((each) => (each.id === id ? { ...each, title: store.state.title } : each));
  }
}
