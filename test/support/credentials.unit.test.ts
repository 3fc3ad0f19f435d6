import { lintSource } from "@secretlint/core";
import { creator, rules } from "@secretlint/secretlint-rule-preset-recommend";
import fc from "fast-check";
import { expect, test } from "vitest";
import { maskCredentials } from "../../src/lifecycle/support/credentials.ts";
import { maskedPart } from "../../src/lifecycle/support/secrets.ts";

/** Keys are put together here, so that no scanner takes this file for a leak. */
const chars = (length: number, from = "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0z") => from.repeat(length).slice(0, length);
const hex = (length: number) => chars(length, "0a1b2c3d4e5f6789");
const pem = (end: string) => `-----${end} RSA PRIVATE KEY-----`;

/** By secretlint's rule: a secret, and the text around it. */
const SAMPLES: Record<string, [secret: string, around?: (secret: string) => string][]> = {
  "1password": [[`ops_${btoa(JSON.stringify({ signInAddress: "my.example", secretKey: chars(88) }))}`]],
  anthropic: [[`sk-ant-api03-${chars(93)}AA`]],
  aws: [[chars(40), (secret) => `AWS_SECRET_ACCESS_KEY=${secret}`]],
  basicauth: [[chars(12), (secret) => `https://ada:${secret}@db.example.com`]],
  cloudflare: [[`cfut_${chars(40)}${hex(8)}`]],
  "database-connection-string": [[`${chars(9)}!`, (secret) => `postgres://ada:${secret}@db.internal:5432/orders`]],
  databricks: [[`dapi${hex(32)}`]],
  docker: [[`dckr_pat_${chars(27)}`]],
  figma: [[`figd_${chars(40)}`]],
  github: [[`ghp_${chars(36)}`], [`github_pat_${chars(82)}`], [`ghs_12_${chars(30)}.${chars(40)}.${chars(30)}`]],
  gitlab: [[`glpat-${chars(20)}`]],
  grafana: [[`glc_${chars(60)}==`], [`glsa_${chars(32)}_${hex(8)}`]],
  groq: [[`gsk_${chars(52)}`]],
  "hashicorp-vault": [[`hvs.${chars(95)}`]],
  huggingface: [[`hf_${chars(34, "aBcDeFg")}`]],
  linear: [[`lin_api_${chars(40)}`]],
  notion: [[`ntn_12345678901${chars(35)}`]],
  npm: [[`npm_${chars(36)}`]],
  openai: [[`sk-proj-${chars(74)}T3BlbkFJ${chars(74)}`]],
  privatekey: [[`MII${chars(200)}`, (secret) => `${pem("BEGIN")}\n${secret}\n${pem("END")}`]],
  sendgrid: [[`SG.${chars(22)}.${chars(43)}`]],
  shopify: [[`shpat_${hex(32)}`]],
  slack: [
    [`xapp-1-${chars(11)}-${chars(30)}`],
    [chars(24), (secret) => `https://hooks.slack.com/services/T0AB/B0CD/${secret}`],
  ],
  stripe: [[`sk_live_${chars(24, "aBcDeFg")}`]],
  tailscale: [[`tskey-auth-${chars(12)}-${chars(32)}`]],
  vercel: [[`vcp_${chars(40)}`]],
};

test("each of secretlint's recommended rules has a sample", () => {
  const ids = rules.map(({ meta }) => meta.id.replace("@secretlint/secretlint-rule-", ""));
  // One judges a file by its name, and holds a private key. The other finds nothing.
  expect(ids.toSorted()).toEqual([...Object.keys(SAMPLES), "gcp", "filter-comments"].toSorted());
});

test.for(Object.entries(SAMPLES))("what its rule %s finds is masked", async ([id, samples]) => {
  const config = { rules: [{ id: creator.meta.id, rule: creator }] };
  for (const [secret, around = (same) => same] of samples) {
    const content = `Use ${around(secret)} here.`;
    const { messages } = await lintSource({
      source: { content, filePath: "a.txt", contentType: "text" },
      options: { config },
    });
    expect(messages.map(({ ruleId }) => ruleId)).toContain(`@secretlint/secretlint-rule-${id}`);
    expect(maskCredentials(content)).toMatch(/^Use .*\[credential\].* here\.$/);
    for (const piece of [secret.slice(0, 12), secret.slice(-8)]) expect(maskCredentials(content)).not.toContain(piece);
  }
});

/** The secret is between the angle quotes. */
const HIDDEN = [
  "PGPASSWORD='«x$y&z#w;q»' psql",
  "PGPASSWORD=«x$y&z#w» psql",
  'export DB_PASS="«two words»"',
  "MYSQL_PWD=«letters» mysql",
  "GITHUB_TOKEN=«onlylettershere» gh",
  'curl -H "Authorization: Basic «YWRhOnNlY3JldA==»" host',
  "authorization: Bearer «onlylettershere»",
  "Authorization: «raw0token0here»",
  "Cookie: «sid=abcdefgh; theme=dark»",
  "psql --password «hunter» --host db",
  "tool --db-password=«hunter» next",
  "tool --api-key '«two long words»' next",
  '["--password", "«hunter»"]',
  "curl -sS -u ada:«hunter» https://host",
  "mysql -u root -p«hunter» orders",
  "sshpass -p «hunter» ssh host",
  '{"password": "«several words here»", "user": "ada"}',
  '{"password": "«with \\" inside»"}',
  "client_secret: '«several words here»'",
  "<password>«letters»</password>",
  "Server=db;Password=«letters»;",
  "password: «s3cret!»",
  "https://host/a?token=none&password=«hunter2»",
  'password = "«cut short at the end»',
  "redis://:«hunter»@cache:6379",
  "amqp://ada:«p@ss»@queue",
  "https://host/a?access_token=«abc12345z»&page=2",
  `https://api.telegram.org/«bot123456789:AA${chars(33)}»/getMe`,
];

test.for(HIDDEN)("%s is masked, also inside JSON", (marked) => {
  const [text, expected] = [marked.replace(/[«»]/g, ""), marked.replace(/«.*»/, "[credential]")];
  expect([maskCredentials(text), maskCredentials(expected)]).toEqual([expected, expected]);
  const secret = JSON.stringify(/«(.*)»/.exec(marked)![1]).slice(1, -1);
  for (const piece of [secret.slice(0, 4), secret.slice(-4)])
    expect(maskCredentials(JSON.stringify({ cmd: text }))).not.toContain(piece);
});

test.for([
  "const token = readToken();",
  "if (password === other1) return;",
  "password: string;",
  "connect(password=db_password, token=self.token)",
  'apiKey: process.env.KEY_2, secret: env["V2"]',
  'PGPASSWORD="$DB_PASSWORD" TOKEN=${GITHUB_TOKEN} SECRET=$(cat file)',
  '{ "apiKey": "${OPENAI_API_KEY}", "password": "<your password>", "token": "identifier" }',
  "Authorization: Bearer $TOKEN",
  "Use the --password flag, or --token --verbose.",
  'prompt("Enter your password: ", (answer) => use("it"))',
  "The password is required. Token: none. A basic authorization check.",
  "max_tokens: 12800000, npm_config_registry_timeout, task-2026-12-31-a-long-branch-name",
  "mysql --port 3306 -port 1, at http://localhost:8080/a@b",
])("%s stays as it is", (text) => {
  expect(maskCredentials(text)).toBe(text);
});

test("masking twice changes nothing more", () => {
  const pieces = fc.constantFrom(
    "password",
    "TOKEN",
    "--",
    "=",
    ": ",
    " ",
    '"',
    "'",
    "\\",
    "abc123xyz",
    "&",
    "://",
    "@",
    "\n",
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 9 }), (parts) => {
      const once = maskCredentials(parts.join(""));
      expect(maskCredentials(once)).toBe(once);
    }),
    { seed: 25, numRuns: 3000 },
  );
});

test("a part of a text is masked as it is in the whole", () => {
  const text = "Log in with password=abc12345z today";
  const partOf = (part: string) => maskedPart(text, [text.indexOf(part), text.indexOf(part) + part.length]);
  expect(["12345", "z to", "Log in"].map(partOf)).toEqual(["[credential]", "[credential] to", "Log in"]);
});

test.for([
  ["with headers", (body) => `\nProc-Type: 4,ENCRYPTED\n\n${body}\n`],
  ["in a diff", (body) => `\n-${body}\n-`],
  ["in string literals", (body) => `\\n" +\n  "${body}\\n" +\n  "`],
] as const)("all of a private key %s is masked", ([, between]) => {
  expect(maskCredentials(`a ${pem("BEGIN")}${between(chars(64))}${pem("END")} z`)).toBe("a [credential] z");
});

test("a variable among a tool's arguments is masked once those are text, and a key to sort by is not", () => {
  const text = JSON.stringify({ env: { MAIL_KEY: hex(32) }, sort_key: "created_at" });
  expect(maskCredentials(text)).toBe(text.replace(hex(32), "[credential]"));
});
