import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { looksSecret } from "../../../src/domain/secret-names";
import { Placeholders } from "../../../src/services/secrets/placeholders";
import { secretsIn, variablesIn } from "../../../src/services/secrets/secret-values";
import { call, DUMMY_KEY, startWorld, type World } from "../../support";
import { sh, worldThatRuns } from "../../tools/shell/support";
import { check } from "../../support/fuzz";

const PASSWORD = "hunter2-$&-hunter2-x";
const TOKEN = "ghp_0123456789abcdefghij";
const PEM_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";
const ARGS = [
  "--permission-mode",
  "allow",
  ...["read_file(.env)", "edit_file(.env)", "write_file(.env)"].flatMap((rule) => ["--allow", rule]),
];
const placeholderIn = (request: { text: string }) => /\[secret:DB_PASSWORD:\w+]/.exec(request.text)![0];

function allStored(world: World): string {
  return [join(world.home, ".bettercode/sessions"), world.path(".bettercode/context")]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, `${name}`)))
    .map((path) => (statSync(path).isFile() ? readFileSync(path, "utf8") : ""))
    .join("");
}

test("no known secret reaches a request, the log, saved output or the JSON events", async () => {
  const show = `#!/bin/bash\ncat .env apps/api/.env.local key; echo $GH_TOKEN $SSH_AUTH_SOCK $SHORT_KEY`;
  await using world = await worldThatRuns(["./show", 'text=$(./show); for i in {1..400}; do echo "$text"; done'], {
    files: {
      show,
      key: `${DUMMY_KEY}\n`,
      "AGENTS.md": `Log in with ${TOKEN}.`,
      ".env": `\ufeffexport DB_PASSWORD='${PASSWORD}' # live\r\nGREETING=a-long-and-harmless-value\r\n`,
      "apps/api/.env.local": `TLS_KEY="-----BEGIN KEY-----\n${PEM_LINE}\n-----END KEY-----"\n`,
    },
    env: { GH_TOKEN: TOKEN, SSH_AUTH_SOCK: "/run/user/1000/agent.sock", SHORT_KEY: "short" },
  });
  const { stdout } = await world.run(["--output", "json", `Use ${TOKEN}`]);
  const everything = JSON.stringify(world.requests.map(({ body }) => body)) + allStored(world) + stdout;
  for (const secret of [PASSWORD, TOKEN, PEM_LINE, DUMMY_KEY]) expect(everything).not.toContain(secret.slice(0, 12));
  expect(world.results[0]).toMatch(/DB_PASSWORD='\[secret:DB_PASSWORD:\w{6}]'[^]*harmless-value[^]*agent.sock short$/);
  expect(world.requests.at(-1)!.text.split("Log in with")).toHaveLength(2);
});

test("a placeholder goes back into its own file, and nowhere else", async () => {
  await using world = await startWorld({
    args: ARGS,
    files: { ".env": `DB_PASSWORD=${PASSWORD}\nPORT=1\n` },
    script: [
      call("read_file", { path: ".env" }),
      (request) =>
        call("edit_file", {
          path: ".env",
          old_text: `${placeholderIn(request)}\nPORT=1`,
          new_text: `${placeholderIn(request)}\nPORT=2`,
        }),
      (request) =>
        call("write_file", { path: ".env", content: `# db\nDB_PASSWORD=${placeholderIn(request)}\nPORT=3\n` }),
      (request) => call("write_file", { path: "copy.txt", content: placeholderIn(request) }),
      (request) => sh(`echo '${placeholderIn(request)}' > copy.txt`),
      call("write_file", { path: "doc.md", content: "[secret:EXAMPLE:abcdef]" }),
      "Done.",
    ],
  });
  const { stdout } = await world.run(["--output", "json", "Go"]);
  expect(world.read(".env")).toBe(`# db\nDB_PASSWORD=${PASSWORD}\nPORT=3\n`);
  expect(world.results.map((result) => /^[A-Z_]+(?=:)/.exec(result)?.[0])).toEqual([
    ...[undefined, undefined, undefined],
    ...["SECRET_PLACEHOLDER", "SECRET_PLACEHOLDER", undefined],
  ]);
  expect([world.exists("copy.txt"), world.read("doc.md")]).toEqual([false, "[secret:EXAMPLE:abcdef]"]);
  expect(stdout).not.toContain(PASSWORD);
});

test("a secret made during the session is known at once, its placeholder lasts, and the model's words stay", async () => {
  await using world = await startWorld({
    args: ARGS,
    files: { make: `#!/bin/bash\necho 'DB_PASSWORD=${PASSWORD}' | tee .env` },
    script: [sh("./make"), `Is it ${PASSWORD}?`, sh("./make"), "Done."],
  });
  expect((await world.run("Go")).stdout).toContain(PASSWORD);
  await world.run(["--continue", "Again"]);
  expect(world.results[0]).toMatch(/^DB_PASSWORD=\[secret:/);
  expect(world.results[1]).toBe(world.results[0]);
});

const VALUE = "x8#Lq2-Vd7_pK4-zR9w";

test.each([
  `API_KEY=${VALUE}`,
  `\ufeff  export api_key = "${VALUE}"  # 生产\r\n`,
  `A=1\rAPI_KEY=${VALUE}\u00a0\t# live\r`,
  `# API_KEY='${VALUE}'\nAPI_KEY=short`,
  `NOTE="never closed\nAPI_KEY=${VALUE}\nB="b"`,
  `DATABASE_URL=postgres://shop:${VALUE}@db.example.com/a-long-name-that-is-no-secret`,
  Buffer.from(`\ufeffAPI_KEY=${VALUE}\r\n`, "utf16le").toString(),
])("the secret in %j is found", (text) => {
  expect(variablesIn(text).flatMap(secretsIn)).toEqual([VALUE]);
});

test("a secret of any length is hidden", () => {
  const [known, keystore] = [new Placeholders(), "/u3+".repeat(250_000)];
  known.add("STORE_KEY", keystore);
  expect(known.hide(`a ${keystore} b`)).toMatch(/^a \[secret:STORE_KEY:\w+] b$/);
});

test("names are judged by their words", () => {
  const secret = [
    "API_KEY",
    "apiKey",
    "NPM_TOKEN",
    "AWS_SECRET_ACCESS_KEY",
    "PGPASSWORD",
    "DB_PASS",
    "SECRET_KEY_BASE",
  ];
  const plain = [
    "PWD",
    "OLDPWD",
    "PATH",
    "SSH_AUTH_SOCK",
    "KEY_FILE",
    "NEXT_PUBLIC_KEY",
    "TOKENIZER",
    "GIT_AUTHOR_EMAIL",
  ];
  expect([...secret, ...plain].filter(looksSecret)).toEqual(secret);
});

test("hiding leaves no secret, changes nothing the second time, and can be undone", async () => {
  const value = fc.string({ minLength: 16, unit: fc.constantFrom(..."xy$&.*\\(好") });
  await check(
    fc.property(fc.array(fc.tuple(value, fc.string()), { minLength: 1 }), (pairs) => {
      const known = new Placeholders();
      pairs.forEach(([secret], index) => known.add(`KEY_${index}`, secret));
      const text = pairs.flat().join("");
      const hidden = known.hide(text);
      for (const [secret] of pairs) expect(hidden).not.toContain(secret);
      expect(known.hide(hidden)).toBe(hidden);
      expect(known.reveal(hidden, () => {})).toBe(text);
    }),
  );
});
