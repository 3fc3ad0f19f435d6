export const MASK = "[credential]";

const KEY_SHAPES = [
  /\b(?:sk|rk)[-_][\w-]*\d[\w-]{15,}/,
  /\bsk-[\w-]{32,}/,
  /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|AIza)[\w-]{20,}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\w+/=\s\\]*(?:-----END [A-Z ]*PRIVATE KEY-----)?/,
];
const KEY_SHAPE = new RegExp(KEY_SHAPES.map((shape) => shape.source).join("|"), "g");
const SECRET_NAME = "(?:api[_-]?key|(?:access|secret|private)[_-]?key|secret|passw(?:or)?d|token)";
/** A value needs a digit to count, which spares prose and code such as `token = readToken()`. */
const ASSIGNED_SECRET = new RegExp(
  String.raw`(${SECRET_NAME}\\?["']?[ \t]{0,3}[:=][ \t]{0,3}\\?["']?|\bBearer )(?=[\w+/~.!@#%*-]{0,64}\d)[\w+/~.!@#%*=-]{8,}`,
  "gi",
);
const URL_PASSWORD = /(:\/\/[^\s:/@]{1,128}:)[^\s/@]{1,256}(?=@)/g;
const QUERY_KEY = new RegExp(
  String.raw`([?&](?:key|[\w-]{0,32}${SECRET_NAME})=)(?=[\w%+/~.=-]{0,64}\d)[\w%+/~.=-]{8,}`,
  "gi",
);
const SECRET_FIELD = new RegExp(`(?:${SECRET_NAME}|authorization)$`, "i");

/** Masks anything that has the shape of a credential, the same on every machine. `mask` adds the known secrets. */
export function maskCredentials(text: string): string {
  return [ASSIGNED_SECRET, URL_PASSWORD, QUERY_KEY].reduce(
    (masked, shape) => masked.replace(shape, `$1${MASK}`),
    text.replace(KEY_SHAPE, MASK),
  );
}

export const hasKeyInQuery = (url = ""): boolean => url.search(QUERY_KEY) >= 0;

/** Whether a field or variable of this name holds a credential. */
export function isSecretName(name: string): boolean {
  return SECRET_FIELD.test(name) || name.endsWith("_KEY");
}
