import { copyFile } from "node:fs/promises";
import type { Setup } from "../../domain/settings/setup.ts";
import type { SessionManager } from "../../runtime/session/manager.ts";
import type { Session } from "../../runtime/session/session.ts";
import { connectionTo, type Connection } from "../../runtime/session/supervision-settings.ts";
import { lockedSetup, protectsBinding } from "../../runtime/store/protection.ts";
import type { SessionListing } from "../../runtime/store/store.ts";
import { PENDING } from "../../runtime/store/supervised.ts";
import { Serial } from "../../support/async.ts";
import { InputError } from "../../support/errors.ts";
import { archiveUnowned } from "./archive.ts";
import { listThreads, objectionTo, readAtRest, titleOf, type PageRequest, type ThreadSummary } from "./catalog.ts";
import { visibleHistory, type VisibleHistory } from "./history.ts";

const METADATA_ONLY =
  "A paired node gives metadata only. Its link cannot carry a turn's events and approvals, or show who else uses a thread";

/** A thread on this computer or, with `node`, on a paired node. */
export interface ThreadRef {
  threadId: string;
  node?: string;
}

export interface CatalogPage {
  rows: CatalogRow[];
  nextCursor?: string;
}

export interface CatalogRow extends ThreadSummary {
  /** The supervised chat that was branched from it, or that runs on it. */
  chatId?: string;
  /** Why each action is unavailable, where it is. */
  cannotContinue?: string;
  cannotArchive?: string;
}

/** Lists, branches and archives the threads of the user's own Codex. */
export class Supervisor {
  readonly #manager: SessionManager;
  /** A branch being made must not slip past an archive's check for owners, nor be made twice. */
  readonly #changes = new Serial();

  constructor(manager: SessionManager) {
    this.#manager = manager;
  }

  async list({ node, ...page }: PageRequest & { node?: string }): Promise<CatalogPage> {
    const connection = await connectionTo(this.#manager.home, node);
    const metadataOnly = node !== undefined;
    const { threads, nextCursor } = await this.#manager.withLease(connection.launch, (lease) =>
      listThreads(lease, { ...page, metadataOnly }),
    );
    const sessions = this.#manager.list();
    const owners = ownersAmong(sessions);

    const rows = threads.map((thread): CatalogRow => {
      if (metadataOnly) return { ...thread, cannotContinue: METADATA_ONLY, cannotArchive: METADATA_ONLY };
      const objection = objectionTo(thread.activity);
      const chatId = chatFor(thread.id, connection, sessions);
      const held = owners.has(thread.id) ? `The chat “${owners.get(thread.id)}” holds the thread` : undefined;
      return { ...thread, chatId, cannotContinue: chatId ? undefined : objection, cannotArchive: objection ?? held };
    });
    return { rows, nextCursor };
  }

  /** Opens the thread's supervised chat, which is made if there is none. `setup` gives it all but its model. */
  continueAsBranch({ threadId, node }: ThreadRef, setup: Setup): Promise<Session> {
    return this.#change(node, async (connection) => {
      const manager = this.#manager;
      const existing = chatFor(threadId, connection, manager.list());
      if (existing) return manager.open(existing);

      const { launch } = connection;
      const [source, history] = await manager.withLease(
        launch,
        async (lease) => [await readAtRest(lease, threadId), await visibleHistory(lease, threadId)] as const,
      );
      // The source's pair only stands in until the first turn has asked Codex.
      const chosen = { provider: source.modelProvider, model: source.model ?? "unknown" };
      const chat = await manager.start({
        title: titleOf(source),
        setup: lockedSetup(setup, { ...chosen, codexUrl: "url" in launch ? launch.url : undefined }),
        binding: { unusable: PENDING },
        supervised: { connection: connection.id, sourceThreadId: threadId, lastTurnId: history.lastTurnId },
        // Until it has its history, so that a crash leaves no half-made branch in the list.
        disposable: true,
      });
      try {
        await mirrorHistory(chat, threadId, history);
        await chat.store.update({ disposable: undefined });
        return chat;
      } catch (error) {
        await manager.delete(chat.id);
        throw error;
      }
    });
  }

  /** No process can see another's threads, so the user has to vouch for those. */
  archive({ threadId, node, nothingElseRunsIt }: ThreadRef & { nothingElseRunsIt: boolean }): Promise<void> {
    return this.#change(node, async ({ launch }) => {
      if (!nothingElseRunsIt) throw new InputError("Confirm that nothing else is running the thread");
      const owners = ownersAmong(this.#manager.list());
      await this.#manager.withLease(launch, (lease) => archiveUnowned(lease, threadId, owners));
    });
  }

  /** Gives up a chat's binding for good. Its thread stays in Codex. This works while supervision is off too. */
  async release(sessionId: string): Promise<void> {
    const chat = await this.#manager.open(sessionId);
    await chat.enqueue("Release", async () => {
      const { supervised } = chat.store.state;
      if (!supervised) throw new InputError("This chat is not supervised");
      await chat.store.update({ supervised: { ...supervised, released: true } });
      await chat.runner.codex.close();
    });
  }

  #change<T>(node: string | undefined, work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.#changes.run(async () => {
      if (node !== undefined) throw new InputError(METADATA_ONLY);
      return work(await connectionTo(this.#manager.home));
    });
  }
}

function chatFor(threadId: string, connection: Connection, sessions: SessionListing[]): string | undefined {
  return sessions
    .filter(protectsBinding)
    .find(
      ({ supervised }) =>
        supervised?.connection === connection.id && [supervised.sourceThreadId, supervised.threadId].includes(threadId),
    )?.id;
}

/** The title of the chat that holds each thread. Until its first turn has begun, a branch holds its source. */
function ownersAmong(sessions: SessionListing[]): Map<string, string> {
  const held = sessions.flatMap(({ title, threadId, supervised, disposable }) => {
    const ids = threadId ? [threadId] : [supervised?.sourceThreadId, supervised?.threadId];
    return disposable || supervised?.released ? [] : ids.flatMap((id) => (id ? [[id, title] as const] : []));
  });
  return new Map(held);
}

function mirrorHistory(chat: Session, threadId: string, { messages, warnings }: VisibleHistory): Promise<unknown> {
  const { mirror, seedFile } = chat.store;
  return chat.enqueue("Import", () =>
    chat.runner.import(`the Codex thread ${threadId}`, async () => {
      await mirror.appendMessages(messages);
      await copyFile(mirror.file, seedFile);
      return warnings;
    }),
  );
}
