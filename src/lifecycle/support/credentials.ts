// What a credential looks like, on any machine. The tests hold these to secretlint's recommended rules.

export const MASK = "[credential]";

/** Where something is in a text. */
export type Range = [start: number, end: number];

const anyOf = (patterns: RegExp[]): string => patterns.map(({ source }) => source).join("|");

/** Keys that say what they are. */
const KEY = new RegExp(
  String.raw`\b(?:${anyOf([
    /(?:sk|rk)[-_][\w-]{0,200}\d[\w-]{15,}|sk-[\w-]{32,}|[sr]k_(?:live|test)_\w{20,}/,
    /(?:gh[pousr]_|github_pat_|glpat-|xox[abeoprs]-|xapp-|npm_(?![a-z]+_)|AIza|GOCSPX-|ya29\.|hv[sbr]\.)[\w-]{20,}(?:\.[\w-]{8,})*/,
    /(?:lin_api_|dckr_pat_|figd_|glsa_|tskey-|tvly-|pypi-AgE|AGE-SECRET-KEY-1)[\w-]{24,}/,
    /(?:gsk|hf|ntn|r8|whsec|do[opr]_v1|shp(?:at|ca|pa|ss)|cf(?:k|[ua]t)|vc[aikpr])_[A-Za-z\d]{20,}|(?:xai|pplx)-[A-Za-z\d]{32,}/,
    /(?:glc_|ops_ey)[A-Za-z\d+/]{32,}=*|dapi[A-Fa-f\d]{32}(?:-\d)?|SG\.[\w-]{16,}\.[\w-]{16,}/,
    /(?:A3T[A-Z\d]|A(?:KI|GP|ID|RO|IP|NP|NV|SI)A)[A-Z\d]{16}\b/,
    /(?<!-)eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/,
    // The bots of Telegram and Discord, and the addresses with which anyone can post to a channel.
    /(?:bot)?\d{8,10}:AA[\w-]{30,}|(?<!-)[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}/,
    /hooks\.slack\.com\/services\/[\w/]{20,}|discord(?:app)?\.com\/api\/webhooks\/\d+\/[\w-]{20,}/,
  ])})|-----BEGIN [A-Z ]{0,16}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----BEGIN)[^]){0,16384}?-----END [A-Z ]{0,16}PRIVATE KEY(?: BLOCK)?-----|[\w+/=\s\\]*)`,
  "g",
);

/** Values that their place gives away. Each ends in its one group. */
const PLACED = new RegExp(
  anyOf([
    /:\/\/[^\s:/@]{0,128}:([^\s/]{1,256})(?=@)/,
    /[?&](?:key|sig)=(?=[\w%+/~.=-]{0,64}\d)([\w%+/~.=-]{8,})/,
    /authorization\\*["']?[ \t]{0,3}[:=,][ \t]{0,3}\\*["']?(?:basic|bearer|token|bot|apikey|key|negotiate|ntlm) +([\w+/~.:=-]{6,})/,
    /(?:\bBearer |authorization\\*["']?[ \t]{0,3}[:=][ \t]{0,3}\\*["']?)(?=[\w+/~.-]{0,64}\d)([\w+/~.=-]{8,})/,
    /cookie\\*["']?: {0,3}\\*["']?([\w.-]{1,64}=[^\s"'\\]{8,}(?:(?<=;) [\w.-]{1,64}=[^\s"'\\]+)*)/,
    /\bcurl\b[^\n|]{0,200}? (?:-u|--user)[ =]?\\*["']?[^\s:"']{0,128}:([^\s"'\\]{4,})/,
    /\b(?:mysql\w{0,8}\b[^\n|]{0,200}? -p(?!ort\b)|sshpass -p ?)\\*["']?([^\s"'\\]{4,})/,
  ]),
  "gi",
);

const PASSWORD = "pass(?:word|wd|phrase)|_(?:pass|pwd)";
const SECRET_NAME = `${PASSWORD}|(?:api|access|secret|private|account|encrypt|signing)[_-]?key|secret|token`;
const SECRET_FIELD = new RegExp(`(?:${SECRET_NAME}|authorization)$`, "i");
const IS_PASSWORD = new RegExp(PASSWORD, "i");

/** A name, what joins it to its value, and that value in quotes (which JSON may have escaped) or bare. */
const NAMED = new RegExp(
  String.raw`(${SECRET_NAME})(\\*["']?[ \t]{0,3}(?::=?|=>?)[ \t]{0,3}|(?<=(?:^|[\s"'])--[\w-]{1,48})(?: |\\*", ?(?=\\*"))|(?<=<[\w-]{1,48})>)` +
    String.raw`(?:(\\{0,7}["'\x60])(?![\s,)])((?:(?!\3)(?:\\{3}["']|\\.|[^\n\\])){1,512})(?=\3|$)|\\*["']?([^\s"'\x60\\<]{1,2048}))`,
  "gi",
);
/** A variable among a tool's arguments, once those are text. Only capitals tell it from a `sort_key`. */
const KEY_FIELD = /_KEY":"((?:\\.|[^"\\]){8,2048})(?=")/g;
/** It stands for a value, or is what a manual says of a flag. */
const NO_VALUE =
  /^(?:\$\{[^}]*\}|\$\(.*|\$[A-Z_][A-Z\d_]*|\{\{.*|%\w+%|<.*>|\[(?:credential|masked)\b.*|[*.x]+|--\S+|true|false|null|[Nn]one|undefined|flag|option|argument|parameter)$/s;
const CODE = /^[=!]|^[\w$.?!]+[([]|^(?:process\.env|this|self)\.|^[A-Za-z_$]+(?:[?!]?\.[A-Za-z_$]+)+!?$/;

function namedValueIn(text: string, match: RegExpExecArray): Range | undefined {
  const [whole, name = "", joint = "", , quoted, bare = ""] = match;
  const start = match.index + whole.length - (quoted ?? bare).length;
  const isInQuery = /[?&][\w-]*$/.test(text.slice(Math.max(0, match.index - 40), match.index));
  const value = quoted ?? (isInQuery ? bare.replace(/[&#].*/, "") : bare).replace(/(?<![,;.)\]}])[,;.)\]}]+$/, "");
  const isPassword = IS_PASSWORD.test(name);
  if (value.length < (isPassword ? 4 : 8) || NO_VALUE.test(value) || NO_VALUE.test(quoted ?? bare)) return undefined;

  // After a flag or a variable, and in quotes, anything is a value. Elsewhere it may be prose or code.
  const isSetting =
    !/[:=]/.test(joint) || (joint === "=" && (name === name.toUpperCase() || isFlag(text, match.index)));
  const isStated = quoted === undefined ? isSetting : isSetting || name.toLowerCase() !== "token";
  const isTight = isPassword && joint === "=" && !IS_PASSWORD.test(value);
  const looksSecret = value.length >= 6 && /\d|\w[!@#$%^&*]+\w|^[\w+/=-]{32,}$/.test(value);
  const isSecret = isStated || ((isTight || looksSecret) && !CODE.test(value));
  return isSecret ? [start, start + value.length] : undefined;
}

const isFlag = (text: string, at: number): boolean => /--[\w-]*$/.test(text.slice(Math.max(0, at - 48), at));

/** In no order, and they may overlap. */
export function credentialsIn(text: string): Range[] {
  // Most texts are the names of fields, and no credential is one short word.
  if (/^\w{0,16}$/.test(text)) return [];
  const ranges: Range[] = [];
  // `matchAll` would copy each pattern for each text, which takes longer than reading most of them.
  for (let match; (match = KEY.exec(text));) ranges.push([match.index, KEY.lastIndex]);
  for (const pattern of [PLACED, KEY_FIELD])
    for (let match; (match = pattern.exec(text));) {
      const value = match.findLast((group) => group !== undefined) ?? "";
      if (!NO_VALUE.test(value)) ranges.push([pattern.lastIndex - value.length, pattern.lastIndex]);
    }
  for (let match; (match = NAMED.exec(text));) {
    const range = namedValueIn(text, match);
    if (range) ranges.push(range);
    // What follows a value, or is none, may hold the next name.
    NAMED.lastIndex = range?.[1] ?? match.index + 1;
  }
  return ranges;
}

/** In order, with those that overlap made one. */
export function joined(ranges: Range[]): Range[] {
  const all: Range[] = [];
  for (const [start, end] of ranges.toSorted(([a], [b]) => a - b)) {
    const last = all.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else all.push([start, end]);
  }
  return all;
}

/** Puts something else in the place of each range. */
export function replaced(text: string, ranges: Range[], standIn: (hidden: string) => string = () => MASK): string {
  let [result, at] = ["", 0];
  for (const [start, end] of joined(ranges)) {
    result += text.slice(at, start) + standIn(text.slice(start, end));
    at = end;
  }
  return at === 0 ? text : result + text.slice(at);
}

/** `mask` adds the secrets that this process knows. */
export const maskCredentials = (text: string): string => replaced(text, credentialsIn(text));

export const hasKeyInQuery = (url = ""): boolean => credentialsIn(/\?.*/s.exec(url)?.[0] ?? "").length > 0;

/** Whether a field or variable of this name holds a credential. */
export function isSecretName(name: string): boolean {
  return SECRET_FIELD.test(name) || name.endsWith("_KEY");
}
