import { expect, test } from "bun:test";
import { checkIn } from "../../../src/agent/evidence/check-command";
import { testsRemoved, testsSkipped } from "../../../src/agent/evidence/test-changes";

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
  expect(commands.filter((command) => checkIn(command) !== expected)).toEqual([]);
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
