import { expect, test } from "bun:test";
import { checkIn } from "../../../src/agent/evidence/check-command";
import { splitInlineTests, testsRemoved, testsSkipped } from "../../../src/agent/evidence/test-changes";

const lines = {
  decides: [
    "npm test",
    "cd web && CI=1 timeout 60 pnpm run test:unit 2>&1",
    "cargo +nightly clippy && echo fine",
    "echo start; (go vet ./...)",
    "set -o pipefail; pytest -q | tail",
    "set -e\nmake\necho built",
    "uv run python -m pytest",
    "npx tsc --noEmit",
    "node --test",
    "node test/sum.js",
    "./scripts/check.sh",
  ],
  hidden: [
    "npm test | tail -5",
    "npm test || true",
    "npm test; echo done",
    "true || npm test",
    "! npm test",
    "npm test &",
    "echo $(npm test)",
    "cargo test; cargo check",
    "if make; then echo ok; fi",
  ],
  none: [
    "echo npm test passed",
    "cat test/a.test.js",
    "git commit -m 'make test pass'",
    "npm install jest",
    "pytest --version",
    "test -f a",
    "node -e 'console.log(\"tests pass\")'",
    "python latest.py",
    "make clean",
  ],
};

test.each(Object.entries(lines))("a check's hold on the exit code: %s", (expected, commands) => {
  const decides = { decides: true, hidden: false }[expected];
  expect(commands.filter((command) => checkIn(command)?.decides !== decides)).toEqual([]);
});

test("a check is last unless something that may write follows it", () => {
  const last = ["sed -i s/a/b/ x && npm test", "(cd a; make 2>&1 | tail -3)", "make > log; echo $?", "make || true"];
  const followed = ["cargo test && cargo fmt", "make; echo x > a", "(make; rm a) | cat", "make; echo $(rm a)"];
  expect([...last, ...followed].filter((command) => checkIn(command)?.comesLast)).toEqual(last);
});

test("Rust's test modules are told from the code before and after them", () => {
  const modules = ["#[cfg(test)]\r\nmod tests {\r\n    fn a() {\r\n    }\r\n}", "#[cfg(test)]\nmod more;"];
  const { code, tests } = splitInlineTests(`fn a() {}\n${modules[0]}\nfn b() {\n}\n${modules[1]}\n`);
  expect([code, tests]).toEqual(["fn a() {}\n\nfn b() {\n}\n\n", modules.join("\n")]);
});

test("removed tests are found in each language, and a moved one is not", () => {
  const changes = [
    {
      path: "a.test.ts",
      before: "test('one', f)\r\nit(\"moved\", f)\r\ntest(`kept`, f)",
      after: "// test('one', f)\ntest.skip(`kept`, f)",
    },
    { path: "b.test.ts", before: "", after: "  it('moved', f)" },
    {
      path: "tests/x.py",
      before: "def test_a():\n  async def test_b(self):",
      after: "@pytest.mark.skip\ndef test_a():",
    },
    { path: "x_test.go", before: "func TestX(t *testing.T) {", after: "" },
    { path: "src/lib.rs", before: "#[tokio::test]\n#[should_panic]\nasync fn boom() {}", after: "fn boom() {}" },
    { path: "src/main.ts", before: "test('not a test file')", after: "" },
  ];
  expect(testsRemoved(changes)).toEqual([
    "a.test.ts: one",
    "tests/x.py: test_b",
    "x_test.go: TestX",
    "src/lib.rs: boom",
  ]);
  expect(testsSkipped(changes)).toEqual(["a.test.ts: test.skip(`kept`, f)", "tests/x.py: @pytest.mark.skip"]);
});
