import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { isSecretFile, secretGlobs } from "../../../src/domain/secret-names";
import { codes } from "../../services/permission/scratch";
import { startWorld, together } from "../../support";
import { check } from "../../support/fuzz";
import { job, sh, worldThatRuns } from "./support";

const SECRETS = [".env", "配置 a/Prod.ENV", "deploy/id_rsa", "gone.pem"];
const filled = (text: string) => Object.fromEntries(SECRETS.map((name) => [name, `PIN=${text}\r\n`]));

async function worldWithSecrets(steps: string[], mode: string, files = {}) {
  const world = await startWorld({
    git: true,
    args: ["--permission-mode", mode],
    files: { ...filled("hush1"), ".env.example": "PIN=\n", "z.txt": "old\n", ...files },
    script: [together(...steps.map((step) => sh(step))), "Done."],
  });
  world.git("rm", "--quiet", "gone.pem");
  world.git("commit", "--quiet", "--message", "Remove");
  const { "gone.pem": _, ...changed } = filled("hush2");
  world.write({ ...changed, ".env.example": "PIN=sample\n", "z.txt": "new\n" });
  return world;
}

test("git's reads run unasked, and show all but the contents of secret files", async () => {
  const steps = [
    "git diff",
    "git diff --color --word-diff | grep -v diff",
    "git log -p | tail -n 100",
    "git show",
    "git grep PIN HEAD",
    "git status -vv",
    "cd deploy && git diff id_rsa",
  ];
  await using world = await worldWithSecrets(steps, "default");
  await world.run("Go");
  expect(codes(world.results)).toEqual(steps.map(() => "ran"));
  expect(world.results.join()).not.toContain("hush");
  expect(world.results[0]).toMatch(/\[a secret file; not shown\][^]*\+PIN=sample[^]*-old\n\+new\n/);
});

test("a git read that would show a secret file all the same asks", async () => {
  const steps = [
    "git blame .env",
    "git diff --text",
    "git grep -a PIN",
    "git show --binary",
    "git log -L1,1:.env",
    "git log -L 1,1:deploy/id_rsa",
    "git show :0:deploy/id_rsa",
    "git cat-file --batch --batch-all-objects",
  ];
  await using world = await worldWithSecrets([...steps, "git blame z.txt", "git cat-file -p HEAD:z.txt"], "default");
  await world.run("Go");
  expect(codes(world.results)).toEqual([...steps.map(() => "PERMISSION_UNAVAILABLE"), "ran", "ran"]);
});

test("a patch that is saved or applied is whole, and one that the project's attributes force is still withheld", async () => {
  const steps = [
    "git diff > all.patch",
    "git diff && touch made",
    "git diff",
    "git diff | git apply -R --whitespace=nowarn",
  ];
  await using world = await worldWithSecrets(steps, "allow", {
    ".gitattributes": "*.ENV diff=ini\n",
  });
  await world.run("Go");
  expect(world.results.join()).not.toContain("hush");
  expect(world.results[1]).toContain("-old\n+new");
  expect([world.read("all.patch").match(/hush2/g)?.length, world.read(".env")]).toEqual([3, "PIN=hush1\r\n"]);
});

test("a patch that an earlier command on the line saves or applies is whole", async () => {
  const steps = ["./save && git diff --stat", "git diff | git apply -R --whitespace=nowarn && git diff --stat"];
  await using world = await worldWithSecrets(steps, "allow", { save: "#!/bin/sh\ngit diff > all.patch\n" });
  await world.run("Go");
  expect([world.read("all.patch").match(/hush2/g)?.length, world.read(".env")]).toEqual([3, "PIN=hush1\r\n"]);
});

test("beside other commands a secret patch is cut to the line, also in colour and from a job", async () => {
  const steps = [
    "git diff a.pem; git status -s; touch made",
    "git diff --color; touch made",
    "git add -A -N && git diff | grep PIN",
    sh("git diff; touch made", { background: true }),
    job({ id: 1, action: "wait" }),
  ];
  await using world = await worldThatRuns(steps, { git: true, files: { "a.pem": "\nPIN=hush1", "b.txt": "PIN=1\n" } });
  world.write({ "a.pem": "\nPIN=hush2\n-hush", "b.txt": "PIN=2\n" });
  await world.run("Go");
  expect(world.requests.at(-1)!.text).not.toContain("hush");
  expect(world.results[0]).toEndWith("[a secret file; not shown]\n M a.pem\n M b.txt");
  for (const index of [1, 2, 4]) expect(world.results[index]).toContain("-PIN=1\n+PIN=2");
});

test("the user's own git attributes still hold", async () => {
  await using world = await worldThatRuns(["git diff"], {
    git: true,
    files: { "a.lock": "old\n" },
    homeFiles: { ".config/git/attributes": "*.lock -diff" },
  });
  world.write({ "a.lock": "new\n" });
  await world.run("Go");
  expect(world.results[0]).toContain("Binary files a/a.lock and b/a.lock differ");
});

test("git takes the same files for secret as the rules do", async () => {
  await using world = await startWorld({ git: true });
  const lines = secretGlobs().map(([glob, secret]) => `${glob} ${secret ? "-" : "!"}diff`);
  writeFileSync(world.path(".gitattributes"), lines.join("\n"));
  const part = fc.constantFrom(
    ..."env rc id_rsa id_ed25519 pem key p12 pfx jks keystore ppk netrc pypirc pgpass git-credentials".split(" "),
    ..."example sample template dist default defaults pub x .ssh/ .aws/ .gnupg/ a/".split(" "),
  );
  const path = fc
    .array(fc.tuple(fc.constantFrom("", ".", ".", "_", "-"), part), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.flat().join("").replace(/\/$/, "/x"));
  await check(
    fc.property(fc.array(path, { minLength: 500, maxLength: 500 }), (paths) => {
      const answers = world
        .git("check-attr", "diff", "--", ...paths)
        .trim()
        .split("\n");
      // In a folder of keys, git withholds the public ones too.
      const meant = (one: string) => isSecretFile(one.replace(/(?<=(^|\/)\.(ssh|aws|gnupg)\/.*)\.pub$/, "x"));
      expect(paths.filter((one, index) => answers[index].endsWith("unset") !== meant(one))).toEqual([]);
    }),
    { numRuns: 20, endOnFailure: true },
  );
});
