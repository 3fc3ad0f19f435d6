import { ENGINE_METHODS } from "../domain/engine/methods.ts";
import { PROJECTION_MODES } from "../domain/projection/modes.ts";
import { MODEL_APIS } from "../domain/requests/apis.ts";
import { COMPACTION_POLICIES, HOST_CHOICES, HOSTS, MODEL_SOURCES, RUNTIMES } from "../domain/settings/choices.ts";
import type { SpanKind } from "../domain/spans.ts";
import { DECISIONS } from "../domain/turn/approvals.ts";
import { LIST_NAMES } from "../domain/views/list-names.ts";

// The field names and words that a recording needs in order to be read, each at its place. An export spares these
// and masks all else, so what is missing here costs no secrecy: only a pane, and only when a mask matches it.

/** What is the recording's own at one place in a span. A list has the shape of its items. */
export interface Shape {
  fields?: ReadonlyMap<string, Shape>;
  /** That of any other field, where all names are ours. */
  others?: Shape;
  spares?(value: string | number): boolean;
}

/** Nothing in it is ours: no key, word or number. */
export const USER_DATA: Shape = {};
/** Free text, or one of our own counts and times. */
const PLAIN: Shape = { spares: (value) => typeof value === "number" };

const MIN_ENCODED_CHARS = 64;
/** An image or a ciphertext. A mask could match it only by chance, and would ruin it. */
export const isEncoded = (text: string): boolean =>
  text.length >= MIN_ENCODED_CHARS && /^(?:data:image\/\w+;base64,)?[A-Za-z\d+/]+=*$/.test(text);
const ENCODED: Shape = { spares: (value) => isEncoded(String(value)) };

const split = (names: string): string[] => names.match(/\S+/g) ?? [];

/** One of these words. Any other in their place is masked. */
function oneOf(words: string | readonly string[]): Shape {
  const known = new Set<unknown>(typeof words === "string" ? split(words) : words);
  return { spares: (value) => known.has(value) };
}

/** An object with the `plain` fields, and those that have a shape of their own. */
function object(plain: string, shaped: Record<string, Shape> = {}): Shape {
  return { fields: new Map([...split(plain).map((name) => [name, PLAIN] as const), ...Object.entries(shaped)]) };
}

const role = oneOf("user assistant system developer toolResult compactionSummary branchSummary bashExecution custom");
const status = oneOf("completed failed interrupted");
const usage = object("input output cacheRead cacheWrite total totalTokens cost");

const block = object("text thinking id name", {
  type: oneOf("text thinking toolCall toolResult image"),
  arguments: USER_DATA,
  data: ENCODED,
  mimeType: oneOf("image/png image/jpeg image/gif image/webp"),
});
const messages = object(
  "timestamp toolCallId toolName isError summary output excludeFromContext errorMessage api provider",
  {
    model: oneOf("gateway-injected"),
    role,
    content: block,
    usage,
    stopReason: oneOf("stop length toolUse error aborted"),
  },
);

const part = object("text", {
  type: oneOf("input_text output_text summary_text reasoning_text input_image"),
  image_url: ENCODED,
});
/** A tool's definition, which may be a namespace of further tools. */
const toolFields = new Map(object("name description defer_loading strict", { parameters: USER_DATA }).fields);
const tools: Shape = { fields: toolFields };
toolFields.set("type", oneOf("function custom namespace tool_search web_search")).set("tools", tools);
const items = object("id call_id name namespace input", {
  type: oneOf(`message agent_message reasoning additional_tools compaction context_compaction compaction_trigger
    function_call function_call_output custom_tool_call custom_tool_call_output tool_search_call tool_search_output
    local_shell_call web_search_call image_generation_call configuration_update other`),
  role,
  tools,
  content: part,
  summary: part,
  output: part,
  arguments: USER_DATA,
  encrypted_content: ENCODED,
});

/** The messages, parts and tools of the other APIs, which nest in many ways. */
const nestedFields = new Map(
  object("text id name description tool_use_id tool_call_id tool_name output media_type mimeType thoughtSignature", {
    role: oneOf("system user assistant model tool"),
    type: oneOf("text image image_url base64 function tool_use tool_result"),
    data: ENCODED,
    images: ENCODED,
    url: ENCODED,
    ...Object.fromEntries(split("arguments args input parameters").map((name) => [name, USER_DATA])),
  }).fields,
);
const nested: Shape = { fields: nestedFields };
for (const name of split(`content parts source image_url inlineData tool_calls function functionCall functionResponse
  response functionDeclarations`))
  nestedFields.set(name, nested);
toolFields.set("function", nested).set("functionDeclarations", nested);

const projectionMode = oneOf([...PROJECTION_MODES, "auto", "none", "conversation"]);
const engineId = oneOf("legacy sliding-window summarizing");
const setup = object("provider model tokenBudget", {
  engine: engineId,
  host: oneOf(HOSTS),
  runtime: oneOf(RUNTIMES),
  projection: projectionMode,
  compaction: oneOf(COMPACTION_POLICIES),
  modelSource: oneOf(MODEL_SOURCES),
  api: oneOf(MODEL_APIS),
});
const settings = object("tokenBudget citationsMode lightweight deniedTools visibleReplies pluginPaths", {
  host: oneOf(HOST_CHOICES),
  projection: projectionMode,
  compaction: oneOf(COMPACTION_POLICIES),
  plugins: USER_DATA,
});
const toolSpecs = object("name description", { parameters: USER_DATA, catalogMode: oneOf("direct-only") });
const assembly = object("estimatedTokens systemPromptAddition", {
  messages,
  promptAuthority: oneOf("assembled preassembly_may_overflow"),
  contextProjection: object("epoch fingerprint", { mode: oneOf("per_turn thread_bootstrap") }),
});
const compactResult = object("ok compacted reason", {
  result: object("tokensBefore tokensAfter summary firstKeptEntryId", { details: USER_DATA }),
});
const engineParams = object(
  `sessionId sessionKey sessionFile prompt tokenBudget force currentTokenCount customInstructions
   prePromptMessageCount advancementKey isHeartbeat availableTools forAudit`,
  { messages, message: messages },
);
const engineResult = object(
  "bootstrapped importedMessages changed bytesFreed rewrittenEntries ingested ingestedCount reason",
  { status: oneOf("committed duplicate") },
);

const ERROR = object("name message stack code", { source: object("file line lines firstLine") });

/** Each kind's input, then its output. */
const SPANS: Partial<Record<SpanKind, [input: Shape, output?: Shape]>> = {
  turn: [
    object("prompt heartbeat sentAt", {
      setup,
      settings,
      script: object("delayMs text tool error", { arguments: USER_DATA }),
    }),
    object("reply privateText yielded threadId error", { status, heartbeat: oneOf("silent notified") }),
  ],
  compaction: [object("instructions delegated sentAt", { setup, settings }), compactResult],
  command: [object("text plugin changed sentAt", { settings }), object("text")],
  import: [object("file"), object("messageCount warnings")],
  check: [
    object("text"),
    object("text", {
      fault: object("rootId spanId", {
        view: oneOf("step context instructions request request-diff transcript compaction pins"),
        row: object("id index", { list: oneOf(LIST_NAMES) }),
      }),
    }),
  ],

  "load-plugin": [
    object("id entry declaredTools allowConversationAccess hasConfigSchema hasSwitches"),
    object("engineIds hooks services inspectorUrl asynchronous", { commands: object("name description") }),
  ],
  engine: [
    object("", { standIn: object("", { engineId, cause: oneOf("unmarked uncommitted set-aside") }) }),
    object("", {
      methods: oneOf(ENGINE_METHODS),
      info: object("name version ownsCompaction acceptedHostParams hostRequirements", {
        id: engineId,
        turnMaintenanceMode: oneOf("foreground background"),
        transcriptSemantics: object("", {
          currentTurnFence: oneOf("before-current-turn-entry-v1"),
          turnAdvancementIdempotency: oneOf("atomic-idempotent-v1"),
        }),
      }),
    }),
  ],
  "read-mirror": [object("sessionFile resets"), object("hadSessionFile", { messages })],
  bootstrap: [engineParams, engineResult],
  maintain: [engineParams, engineResult],
  tools: [USER_DATA, toolSpecs],
  assemble: [engineParams, assembly],
  reassemble: [engineParams, assembly],
  edit: [USER_DATA, assembly],
  project: [
    object("tokenBudget", { engineId, requested: projectionMode }),
    object("promptText newThread", {
      mode: projectionMode,
      items,
      contents: object("epoch fingerprint itemCount digest", { mode: projectionMode, engineId }),
      loss: object("dropped truncated"),
    }),
  ],
  before_prompt_build: [
    object("prompt"),
    object("promptText", {
      tools: toolSpecs,
      instructions: object("text", {
        source: oneOf("runtime delivery profile skills memory heartbeat engine hook-prepend hook-replace hook-append"),
      }),
    }),
  ],
  thread: [
    object("newThread"),
    object("threadId reason codexVersion", { action: oneOf("started resumed continued unusable none") }),
  ],
  "model-turn": [
    object("promptText"),
    object("error turnId yielded replayed contextWindow", { status, messages, lastCallUsage: usage }),
  ],
  mirror: [object("", { messages }), object("messageCount")],
  commitTurn: [engineParams, engineResult],
  afterTurn: [engineParams, engineResult],
  ingestBatch: [engineParams, engineResult],
  ingest: [engineParams, engineResult],
  compact: [engineParams, compactResult],
  "native-compaction": [
    object("delegated", { trigger: oneOf("manual auto") }),
    object("ok compacted reason threadId", {
      details: object("ownsCompaction", { backend: oneOf("codex-app-server openclaw") }),
      change: object("summary", { before: items, after: items }),
    }),
  ],

  request: [
    object("missing incomplete agentThreadId model address", {
      purpose: oneOf("turn compaction llm subagent"),
      api: oneOf(MODEL_APIS),
      wire: object("previousResponseId sentItems"),
      body: object("model instructions prompt_cache_key previous_response_id", {
        input: items,
        tools,
        messages: nested,
        system: nested,
        contents: nested,
        systemInstruction: nested,
      }),
    }),
    object("", { usage }),
  ],
  retry: [object("reason")],
  "tool-call": [object("id name", { arguments: USER_DATA }), object("isError yields", { content: block })],
  llm: [
    object("systemPrompt model maxTokens temperature purpose replayed", { messages }),
    object("text provider model responseModel", {
      stopReason: oneOf("stop length error"),
      usage: object("inputTokens outputTokens cacheReadTokens cacheWriteTokens totalTokens"),
    }),
  ],
  hook: [
    object("name plugin", { event: USER_DATA }),
    object("prependSystemContext systemPrompt appendSystemContext prependContext appendContext"),
  ],
  service: [object("id plugin", { phase: oneOf("start stop") })],
  "native-hook": [object("hook_event_name")],
  "codex_app_server.hook": [object("eventName status", { phase: oneOf("started completed") })],
  approval: [
    object("title detail reason cwd timeoutMs", { subject: object("tool", { input: USER_DATA }) }),
    object("by", { decision: oneOf([...DECISIONS, "timeout", "cancelled"]) }),
  ],
  question: [
    object("", { questions: object("id question isSecret", { options: object("label description") }) }),
    object("", { answers: USER_DATA }),
  ],
  steer: [object("", { messages }), object("accepted reason")],
  chat: [
    object("text private sentAt", { via: oneOf("attachment steer message media notification final"), images: block }),
  ],
  log: [
    object("message source lacks", {
      level: oneOf("debug info warn error"),
      contact: oneOf("opened answered failed"),
      fields: object("stallMs"),
    }),
  ],
  frame: [object("method durationMs failed", { direction: oneOf("sent received stderr process"), body: USER_DATA })],
};

export function shapesOf(kind: SpanKind): Record<"input" | "output" | "error", Shape> {
  const [input = USER_DATA, output = USER_DATA] = SPANS[kind] ?? [];
  return { input, output, error: ERROR };
}

/** A file's index. Its names and numbers are all ours, and so is the word in each of these fields. */
const index: Shape = { ...PLAIN };
const word: Shape = { spares: (value) => /^[a-z-]{1,20}$/i.test(String(value)), others: index };
index.others = index;
index.fields = new Map(
  split("kind layer status role trigger begins runtime host compaction watched").map((name) => [name, word]),
).set("usage", { ...oneOf("incomplete"), others: index });
word.fields = index.fields;

/** What an export of another program's session holds beside the payloads of spans. */
export const INDEXED_SHAPES = {
  index,
  message: messages,
  threadItem: items,
  compaction: object("summary tokensBefore tokensAfter details"),
};
