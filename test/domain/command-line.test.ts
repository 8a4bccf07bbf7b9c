import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseCommandLine } from "../../src/domain/command-line";
import { check } from "../support/fuzz";

const parse = (line: string) => parseCommandLine(line.split(" "));

test.each([
  ["-p app --model=x fix it --plan", { flags: { project: "app", model: "x", plan: true }, words: ["fix", "it"] }],
  ["--allow a --allow=b --deny c", { flags: { allow: ["a", "b"], deny: ["c"] }, words: [] }],
  [
    "--max-cost .5 --max-steps 3 --output JSON -",
    { flags: { maxCost: 0.5, maxSteps: 3, output: "json" }, words: ["-"] },
  ],
  ["-r abc-123 go", { flags: { resume: "abc-123" }, words: ["go"] }],
  ["-r --plan", { flags: { resume: "", plan: true }, words: [] }],
  ["-- undo --all", { flags: {}, words: ["undo", "--all"] }],
  ["please undo", { flags: {}, words: ["please", "undo"] }],
  ["doctor --probe -p app", { flags: { project: "app" }, subcommand: "doctor", words: ["--probe"] }],
  ["mcp add db serve -p 5432", { flags: {}, subcommand: "mcp", words: ["add", "db", "serve", "-p", "5432"] }],
  ["/prove npm test --silent", { flags: {}, words: ["/prove", "npm", "test", "--silent"] }],
])("%s", (line, expected) => {
  expect(parse(line)).toEqual(expected);
});

test.each([
  ["--modle x", "no option --modle"],
  ["--model", "--model needs a value"],
  ["--model --plan", "--model needs a value"],
  ["--plan=no", "takes no value"],
  ["--permission-mode yolo", "strict, default, allow"],
  ["--max-steps 1.5", "a whole number above 0"],
  ["--max-cost 0", "above 0"],
  ["--max-cost 1,50", "above 0"],
  ["-c -r", "either --continue or --resume"],
])("%s is refused", (line, message) => {
  expect(parse(line)).toEqual({ error: expect.stringContaining(message) });
});

test("a task that looks like an option or a list stays a task", () => {
  for (const task of ["- fix a\n- fix b", "--verbose is ignored, why?", "-1 是错的"]) {
    expect(parseCommandLine(["-r", task])).toEqual({ flags: { resume: "" }, words: [task] });
  }
});

test("whatever follows -- is kept as it is, and an attached value may be any text", async () => {
  const property = fc.property(fc.string({ minLength: 1, unit: "binary" }), fc.array(fc.string()), (verify, words) => {
    expect(parseCommandLine([`--verify=${verify}`, "--", ...words])).toEqual({ flags: { verify }, words });
  });
  await check(property);
});
