import { textBlock, type AgentMessage, type ImageBlock } from "../../domain/engine/messages.ts";

// The histories that checks start from. They are the same on every run, and no two of their messages are alike.

const START = Date.UTC(2026, 0, 5, 9);
const SUBJECTS = ["billing", "search", "checkout", "inventory", "shipping", "accounts", "reports"];
const SUBJECTS_JA = ["請求", "検索", "決済", "在庫", "配送", "会員", "集計"];

/** One red pixel. */
export const IMAGE: ImageBlock = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
};

export const user = (content: AgentMessage["content"]): AgentMessage => ({ role: "user", content });

export const assistant = (content: AgentMessage["content"], stopReason = "stop"): AgentMessage => ({
  role: "assistant",
  content: typeof content === "string" ? [textBlock(content)] : content,
  stopReason,
});

function conversation(turns: number, turn: (number: number) => AgentMessage[]): AgentMessage[] {
  return Array.from({ length: turns }, (_unused, index) => turn(index + 1))
    .flat()
    .map((message, index) => ({ ...message, timestamp: START + index * 1000 }));
}

const subjectOf = (number: number, subjects = SUBJECTS): string => subjects[number % subjects.length] ?? "";

/** About 125 tokens a turn. */
export const chat = (turns: number): AgentMessage[] =>
  conversation(turns, (number) => [
    user(
      `Review ${number}: tell me how the ${subjectOf(number)} service did last week, and what we should change in it.`,
    ),
    assistant(
      `In review ${number}, the ${subjectOf(number)} service answered most requests quickly, but the slowest ones waited on a lock that the nightly report also takes. ` +
        "Moving that report to a replica would remove the wait without touching the request path. " +
        "The error rate stayed flat all week, and nobody was paged. " +
        "I would make the change on a quiet afternoon, watch the dashboards for an hour, and keep the old schedule ready in case the replica falls behind. " +
        `The ticket for it is OPS-${1000 + number}.`,
    ),
  ]);

export const cjkChat = (turns: number): AgentMessage[] =>
  conversation(turns, (number) => [
    user(
      `第${number}回の確認です。${subjectOf(number, SUBJECTS_JA)}サービスの先週の状況と、変えるべき点を教えてください。`,
    ),
    assistant(
      `第${number}回の結果です。${subjectOf(number, SUBJECTS_JA)}サービスはおおむね安定していましたが、夜間の集計と重なる時間帯に応答が遅くなりました。` +
        "上海团队建议把夜间报表迁移到只读副本，这样就不会影响用户的请求。서울 팀은 다음 주 화요일 오후에 변경하기를 원합니다. 🙂",
    ),
  ]);

/** Each turn makes one to four calls at once, so that a cut after any fixed number of messages soon parts a pair. */
export const toolWork = (turns: number): AgentMessage[] =>
  conversation(turns, (number) => {
    const ids = Array.from({ length: 1 + (number % 4) }, (_unused, index) => `call_${number}_${index + 1}`);
    const log = (id: string): string =>
      Array.from(
        { length: 20 },
        (_unused, line) => `${id} worker ${line + 1} finished its batch and went back to waiting`,
      ).join("\n");
    return [
      user(`Step ${number}: read the ${subjectOf(number)} logs.`),
      assistant(
        ids.map((id) => ({ type: "toolCall", id, name: "read", arguments: { path: `logs/${id}.log` } })),
        "toolUse",
      ),
      ...ids.map((id) => ({
        role: "toolResult",
        toolCallId: id,
        toolName: "read",
        content: [textBlock(log(id))],
        isError: false,
      })),
      assistant(`The logs of step ${number} show no failures.`),
    ];
  });

/** An image with text, one alone, and one that a tool returned. */
export const pictures = (): AgentMessage[] =>
  conversation(1, () => [
    user([textBlock("This is the colour of the error banner."), IMAGE]),
    assistant("The banner is red."),
    user([IMAGE]),
    assistant([{ type: "toolCall", id: "call_shot", name: "screenshot", arguments: {} }], "toolUse"),
    { role: "toolResult", toolCallId: "call_shot", toolName: "screenshot", content: [IMAGE], isError: false },
    assistant("The screenshot has the same red."),
  ]);
