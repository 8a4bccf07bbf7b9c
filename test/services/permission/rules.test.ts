import { afterAll, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { Access, argumentsTarget } from "../../../src/domain/access";
import { escapeGlob, textMatcher } from "../../../src/domain/rule-glob";
import { parseRule } from "../../../src/services/permission/rule";
import { type Given, scratch } from "./scratch";
import { check } from "../../support/fuzz";

const project = scratch({ "real/pin.txt": "4711\n" });
afterAll(project.remove);
const RUNS = { numRuns: 300 };
const MODES = ["strict", "default", "allow"] as const;

const read = (path: string, given?: Given) => project.call("read_file", [Access.read(path)], given);
const write = (path: string, given?: Given) => project.call("write_file", [Access.write(path)], given);

test.each([
  ["a read in the project", Access.read("a.txt"), "runs runs runs"],
  ["a write in the project", Access.write("new/a.txt"), "refused asks runs"],
  ["a command", Access.command("cargo build"), "refused asks runs"],
  ["the network", Access.network("docs.rs"), "refused asks runs"],
  ["an MCP tool that says it only reads", Access.external("{}", true), "refused asks runs"],
  ["a read outside", Access.read("../outside/c.txt"), "refused asks asks"],
  ["a sibling whose name starts like the project's", Access.read("../project2/a"), "refused asks asks"],
  ["a write through a link", Access.write("assets/new/b.txt"), "refused asks asks"],
  ["a secret file", Access.read("src/.env.local"), "refused asks asks"],
  ["a secret file in other letter case", Access.read(".ENV"), "refused asks asks"],
  ["a key", Access.read("certs/server.pem"), "refused asks asks"],
  ["git's data", Access.write("vendor/.GIT/config"), "refused asks asks"],
  ["our settings", Access.write(".BetterCode/hooks.yaml"), "refused asks asks"],
  ["MCP servers", Access.write(".mcp.json"), "refused asks asks"],
  ["a worktree's file", Access.write(".bettercode/worktrees/a/src/b.ts"), "refused asks runs"],
  ["a worktree's settings", Access.write(".bettercode/worktrees/a/.bettercode/hooks.yaml"), "refused asks asks"],
  ["a file that only looks like git's", Access.write(".github/.gitignore"), "refused asks runs"],
  ["a system file", Access.write("/etc/hosts"), "refused refused refused"],
])("with no rule: %s", (_, access, expected) => {
  expect(MODES.map((mode) => project.call("tool", [access], { mode })).join(" ")).toBe(expected);
});

test("confirm_before_write: false frees ordinary writes, in default mode only", () => {
  expect(write("a.txt", { confirmWrites: false })).toBe("runs");
  expect(write("a.txt", { confirmWrites: false, mode: "strict" })).toBe("refused");
  expect(write(".git/config", { confirmWrites: false })).toBe("asks");
});

test.each([
  ["write_file(src/*)", "src/b.ts", "runs"],
  ["write_file(src/*)", "src/deep/b.ts", "asks"],
  ["edit_file(./src/**)", "src/deep/.b", "runs"],
  ["Write(src/)", "src/deep/b.ts", "runs"],
  ["write_file(**/*.md)", "说明 1.md", "runs"],
  ["write_file(src/\\[id\\]/{a,b}.ts)", "src/[id]/{a,b}.ts", "runs"],
  ["write_file(src/{a,b}.ts)", "src/a.ts", "asks"],
  ["write_file(assets/**)", "assets/b.txt", "asks"],
  ["write_file", "a.txt", "runs"],
  ["write_file", "../outside/c.txt", "asks"],
  ["write_file(**)", ".git/config", "asks"],
  ["write_file(**)", ".env", "asks"],
  ["write_file(.env*)", ".env.local", "runs"],
  ["write_file(.bettercode/skills/**)", ".bettercode/skills/a/SKILL.md", "runs"],
  ["write_file(../outside/**)", "assets/b.txt", "runs"],
  ["write_file(~/notes/*)", "../home/notes/a", "runs"],
  ["write_file(/etc/hosts)", "/etc/hosts", "refused"],
])("allow %s: writing %s %s", (rule, path, expected) => {
  expect(write(path, { allow: [rule] })).toBe(expected);
});

test("a denial covers a folder's contents, other letter case, other tools and the far end of a link", () => {
  symlinkSync("real", join(project.root, "linked"));
  const denied = (rule: string, path: string) => read(path, { deny: [rule], allow: ["read_file(/**)"] });
  expect(denied("read_file(real)", "real/pin.txt")).toBe("refused");
  expect(denied("read_file(Real/PIN.txt)", "real/pin.txt")).toBe("refused");
  expect(denied("read_file(linked/**)", "real/pin.txt")).toBe("refused");
  expect(denied("read_file(real/**)", "linked/pin.txt")).toBe("refused");
  expect(denied("read_file(**/c.txt)", "../outside/c.txt")).toBe("refused");
  expect(denied("read_file(cafe\u0301)", "caf\u00e9")).toBe("refused");
  expect(denied("read_file(real/**)", ".bettercode/worktrees/task/real/pin.txt")).toBe("refused");
  expect(denied("read_file(real)", "really")).toBe("runs");
  expect(project.call("edit_file", [Access.write("a.txt")], { deny: ["write_file(*.txt)"] })).toBe("refused");
});

test("a folder is judged by the denied files that the command can reach in it", () => {
  const place = scratch({ ".env": "", "node_modules/a/yarn.lock": "", "src/deep/pin.txt": "" });
  const verdict = (command: string, rule: string) => place.command(command, { mode: "allow", deny: [rule] });
  expect(verdict("rg word", "read_file(.env)")).toBe("runs");
  expect(verdict("rg --hidden word", "read_file(.env)")).toBe("asks");
  expect(verdict("grep -r --include=*.ts word .", "read_file(src/deep)")).toBe("runs");
  expect(verdict("grep -r --include=*.txt word .", "read_file(src/deep)")).toBe("asks");
  expect(verdict("rm -r node_modules", "write_file(**/*.lock)")).toBe("runs");
  expect(verdict("rm -r node_modules", "write_file(node_modules/a/*)")).toBe("refused");
  place.remove();
});

test("hosts, MCP arguments and calls that touch nothing", () => {
  const fetch = (host: string, given: Given) => project.call("web_fetch", [Access.network(host)], given);
  expect(fetch("API.docs.rs.", { allow: ["WebFetch(domain:*.docs.rs)"] })).toBe("runs");
  expect(fetch("docs.rs.example.com", { allow: ["web_fetch(docs.rs)"] })).toBe("asks");
  expect(fetch("docs.rs", { mode: "allow", deny: ["web_fetch(Docs.rs)"] })).toBe("refused");

  const target = [Access.external(argumentsTarget({ repo: "a/b", draft: true }))];
  expect(project.call("mcp_gh_pr_1", target, { allow: ['mcp_gh_pr_1({"draft":true,*})'] })).toBe("runs");
  expect(project.call("mcp_gh_pr_1", target, { allow: ["mcp_gh_pr_1"], deny: ["mcp_gh_*"] })).toBe("refused");

  expect(project.call("todo", [], { mode: "strict" })).toBe("runs");
  expect(project.call("todo", [], { deny: ["todo"] })).toBe("refused");
  expect(project.call("agent", [], { deny: ["agent(explore)"] }, { role: "explore" })).toBe("refused");
  expect(project.call("agent", [], { deny: ["agent(explore)"] }, { role: "general" })).toBe("runs");
  expect(project.call("cargo", [Access.command("cargo run")], { deny: ["run_command(cargo run *)"] })).toBe("refused");
  expect(project.call("cargo", [Access.command("cargo run")], { mode: "allow", deny: ["run_command"] })).toBe("runs");
});

test.each([
  ["run_command(git *", "is not a rule"],
  ["git push", "is not a rule"],
  ["run_command()", "empty pattern"],
  ["read_file(a[)", "unfinished"],
  ["run_comand(git *)", "Did you mean run_command?"],
  ["raed_file", "Did you mean read_file?"],
])("%s is no rule", (expression, problem) => {
  expect(parseRule("deny", expression, "test")).toContain(problem);
});

test("other agents' spelling and Windows paths", () => {
  expect(project.command("git add -A", { allow: ["Bash(git add:*)"] })).toBe("runs");
  expect(parseRule("deny", "READ_FILE(D:\\app\\**)", "")).toMatchObject({ tool: "read_file", pattern: "D:/app/**" });
});

test("a denial typed with extra or no-break spaces still holds", () => {
  expect(project.command("git push", { deny: ["run_command(git \u00a0push\u00a0*)"] })).toBe("refused");
  expect(read("my notes/a", { deny: ["read_file(my\u00a0notes/**)"] })).toBe("refused");
});

test("parentheses in a rule are text, whatever stands before them", () => {
  const allow = project.offers("node -e 'x = !(a)'");
  expect(project.command("node -e 'x = !(a)'", { allow })).toBe("runs");
  expect(project.command("node -e 'x = evil()'", { allow })).toBe("asks");
  expect(textMatcher("if !(a)")("if b")).toBe(false);
  expect(read("notes/copy (1).txt", { deny: ["read_file(notes/*(1).txt)"] })).toBe("refused");
});

const characters = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 10 });
const awkward = characters(..."ab /*?[]{}!,\\'\"()\n$~-.好".split(""));

test("property: a pattern matches as the equivalent regular expression does", async () => {
  await check(
    fc.property(characters(..."ab/*?{!".split("")), characters(..."ab/{!\n".split("")), (pattern, text) => {
      const regex = new RegExp(`^${pattern.replaceAll("{", "\\{").replaceAll("?", ".").replaceAll("*", ".*")}$`, "s");
      expect(textMatcher(pattern)(text)).toBe(regex.test(text));
    }),
    { ...RUNS, numRuns: 3000 },
  );
});

test("property: an escaped text matches itself and nothing else", async () => {
  await check(
    fc.property(awkward, awkward, (text, other) => {
      expect([text, other].map(textMatcher(escapeGlob(text)))).toEqual([true, other === text]);
    }),
    RUNS,
  );
});

test("property: the rules that an approval offers allow that very call, and deny it as denials", async () => {
  await check(
    fc.property(fc.constantFrom("rm", "make", "git", "node -e", "echo >", "cat ../"), awkward, (start, text) => {
      const command = `${start}${start.endsWith("/") ? "" : " "}'${text.replaceAll("'", "'\\''")}'`;
      const rules = project.offers(command);
      if (rules.length === 0) return;
      expect(project.command(command, { allow: rules })).toBe("runs");
      expect(project.command(command, { allow: rules, deny: rules })).toBe("refused");
    }),
    RUNS,
  );
  await check(
    fc.property(awkward, (name) => {
      const rules = project.callOffers("write_file", [Access.write(`./${name}`)]);
      if (rules.length > 0) expect(write(`./${name}`, { allow: rules })).toBe("runs");
    }),
    RUNS,
  );
});

const COMMANDS = ["ls", "make", "git push", "cat .env", "echo 1 > a.txt", "cat ../x", "rm -r src", "$X", "cd src"];
const RULES = [
  "run_command",
  "run_command(git *)",
  "run_command(make)",
  "read_file(**/x)",
  "write_file",
  "read_file(.env)",
];
const script = fc.array(fc.constantFrom(...COMMANDS), { minLength: 1, maxLength: 3 }).map((all) => all.join(" && "));
const rank = (verdict: string) => ["runs", "asks", "refused"].indexOf(verdict);

test("property: a denial or a stricter mode never gives more, and an allow never lifts a denial", async () => {
  const rules = fc.subarray(RULES);
  await check(
    fc.property(script, rules, rules, fc.constantFrom(...MODES), (command, allow, deny, mode) => {
      const verdict = (given: Given) => rank(project.command(command, { allow, deny, mode, ...given }));
      expect(verdict({})).toBeGreaterThanOrEqual(verdict({ deny: [] }));
      expect(verdict({})).toBeLessThanOrEqual(verdict({ allow: [] }));
      expect(verdict({ mode: "strict" })).toBeGreaterThanOrEqual(verdict({ mode: "default" }));
      expect(verdict({ mode: "default" })).toBeGreaterThanOrEqual(verdict({ mode: "allow" }));
      if (verdict({ mode: "allow", allow: [] }) === rank("refused")) expect(verdict({})).toBe(rank("refused"));
    }),
    RUNS,
  );
});
