import { describe, expect, test } from "bun:test";
import { call, startWorld } from "../../support";
import { count, heldReply, underShell } from "./session";

const FRAME_END = "\x1b[?2026l";
const numbers = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => from + at);
const paragraphs = (from: number, to: number) =>
  numbers(from, to)
    .map((at) => `Line **<${at}>** ends.\n\n`)
    .join("");
const marks = (terminal, pattern = /<(\d+)>/g) => [...terminal.text().matchAll(pattern)].map(([, at]) => Number(at));
const input = (width: number, draft: string) => new RegExp(`\n\n─{${width}}\n❯ ${draft}.*\n─{${width}}\n  \\S`);

/** Waits for each key's echo, after which no earlier frame is still on its way. */
async function typeSlowly(terminal, text: string) {
  for (let length = 1; length <= text.length; length++) {
    terminal.type(text[length - 1]);
    await terminal.waitFor((all) => all.includes(`❯ ${text.slice(0, length)}`) && terminal.raw.endsWith(FRAME_END));
  }
}

/** The interface under `own` lines that the user's shell printed, which must all be there at the end. */
async function afterOwnLines(own: number, options, size = { cols: 120, rows: 30 }) {
  // xterm.js rewraps rows, and names itself as it does in VS Code.
  const world = await startWorld({ env: { TERM_PROGRAM: "vscode" }, ...options });
  const terminal = underShell(world, `seq -f 'own %g.' 0 ${own - 1}; exec "$BETTERCODE"`, size);
  if (options.answers === false) terminal.type = () => {};
  await terminal.waitFor(options.shows ?? /v\d[^]*\/200K/);
  return Object.assign(terminal, {
    world,
    async [Symbol.asyncDispose]() {
      await using _ = world;
      terminal.kill();
      await terminal.exited;
      terminal.hangUp();
      expect(marks(terminal, /own (\d+)\./g)).toEqual(numbers(0, own));
    },
  });
}

describe.concurrent("the user's scrollback is kept", () => {
  test.each([
    [3, 20, 30],
    [50, 70, 24],
  ])("under %d lines, through a resize to %d by %d and back during a reply", async (own, cols, rows) => {
    const reply = heldReply(paragraphs(0, 60), paragraphs(60, 100));
    const env = { TERM_PROGRAM: "vscode", BETTERCODE_REDUCE_MOTION: "1" };
    await using terminal = await afterOwnLines(own, { script: [reply.step], env });
    terminal.type("go\r");
    await terminal.waitFor(/<59>[^]*Type to steer/);
    await typeSlowly(terminal, "草稿");
    terminal.resize(cols, rows);
    await terminal.waitFor(input(cols, "草稿"));
    terminal.resize(120, 40);
    await terminal.waitFor(input(120, "草稿"));
    reply.release();
    await terminal.waitFor(/Line <99> ends.\n\n─/);
    expect(marks(terminal, /Line <(\d+)>/g)).toEqual(numbers(0, 100));
    expect([count(terminal.text(), "草稿"), terminal.text().match(/^─+$/gm).length]).toEqual([1, 2]);
  });

  test("through a resize at the first prompt, and one while an approval waits", async () => {
    const script = [call("write_file", { path: "a", content: "hi\n" })];
    await using terminal = await afterOwnLines(45, { script }, { cols: 120, rows: 50 });
    await typeSlowly(terminal, "go");
    terminal.resize(70, 50);
    await terminal.waitFor(input(70, "go"));
    terminal.press("enter");
    await terminal.waitFor("Enter confirms");
    terminal.resize(60, 55);
    await terminal.waitFor(/Enter confirms.*\n─{60}\n {2}test/);
    expect(terminal.text()).toMatch(/v\d.*\n\n❯ go\n\n◆ Allow write_file/);
    expect(count(terminal.text(), "Allow write_file")).toBe(1);
  });

  test("through a resize that frames cross on a slow link, after which no finished line is missing", async () => {
    const text = paragraphs(0, 60);
    await using terminal = await afterOwnLines(40, { script: [{ text, deltaChars: 10, eventIntervalMs: 15 }] });
    terminal.type("go\r");
    await terminal.waitFor("Line <20>");
    const answer = terminal.type.bind(terminal);
    terminal.type = (keys) => void setTimeout(answer, 500, keys);
    terminal.emulator.resize(70, 12);
    const written = terminal.raw.length;
    await terminal.waitFor(() => count(terminal.raw.slice(written), FRAME_END) >= 2);
    terminal.resize(70, 12);
    await terminal.waitFor(/Line <59> ends.\n\n─{70}\n❯ Ask/);
    expect(new Set(marks(terminal, /Line <(\d+)>/g))).toEqual(new Set(numbers(0, 60)));
  });

  test("after Ctrl+Z with a tall draft, and under a line that has no end", async () => {
    await using world = await startWorld({ script: ["Hello."] });
    const terminal = underShell(world, '"$BETTERCODE"; seq 40; printf "own"; fg >/dev/null');
    try {
      await terminal.waitFor("/200K");
      terminal.paste("one\ntwo\nthree");
      terminal.press("ctrl+z");
      await terminal.waitFor(/own[^]*three/);
      terminal.press("enter");
      await terminal.waitFor(/\n40\nown\n\n❯ one\n {2}two\n {2}three\n\n● Hello./);
    } finally {
      terminal.hangUp();
    }
  });

  test("in a terminal that may not rewrap, where no finished line is erased either", async () => {
    await using terminal = await afterOwnLines(3, { script: [paragraphs(0, 3)], env: { BETTERCODE_ASCII: "1" } });
    terminal.type("go\r");
    await terminal.waitFor(/<2>[^]*Ask anything/);
    terminal.resize(25, 30);
    await terminal.waitFor(/\n> Ask.*\n-{25}\n {2}\S/);
    expect(marks(terminal)).toEqual([0, 1, 2]);
  });

  test.each([3, 40])("under %d lines, in a terminal that does not say where its cursor is", async (own) => {
    await using terminal = await afterOwnLines(own, { answers: false });
    await terminal.waitFor(/█[^]*Ask anything/);
  });

  test("when a question opens before the terminal has answered", async () => {
    const files = { ".bettercode/config.yaml": { agent: { permission_mode: "allow" } } };
    await using terminal = await afterOwnLines(40, { answers: false, files, shows: "Enter confirms" });
    expect(terminal.text()).toMatch(/own 39\.\n+ {2}█[^]*Trust/);
  });

  test("through Ctrl+L, a rewind and /clear, which each start a new page", async () => {
    await using terminal = await afterOwnLines(40, { script: ["<1>", "<2>"] });
    const shows = (pattern: RegExp) => terminal.waitFor(() => pattern.test(terminal.screen()));
    terminal.type("first\r");
    await shows(/<1>[^]*Ask anything/);
    terminal.type("\x0csecond\r");
    await shows(/^\s*❯ second\n\n● <2>[^]*Ask anything/);
    terminal.type("/rewind\r");
    await shows(/Enter confirms/);
    terminal.press("enter");
    await shows(/^\s*Rewound.\n\n❯ first\n\n● <1>/);
    terminal.type("\x15/clear\rnext");
    await shows(/^\s*█[^]*❯ next/);
    expect(marks(terminal)).toEqual([1, 2, 1]);
  });

  test.each([
    ["takes back a short reply", 5, numbers(0, 5), 0],
    ["marks a reply that has left the screen", 40, [...numbers(0, 39), ...numbers(0, 40)], 1],
  ])("through a retry, which %s", async (_, length, expected, notices) => {
    const text = paragraphs(0, length);
    const broken = { text, deltaChars: text.length, cut: { afterEvents: 2, how: "close" } };
    await using terminal = await afterOwnLines(40, { script: [broken, `${text}Whole.`] });
    terminal.type("go\r");
    await terminal.waitFor("Whole.");
    expect(marks(terminal)).toEqual(expected);
    expect(count(terminal.text(), "The reply above broke off")).toBe(notices);
    expect(terminal.text()).toContain("❯ go\n\n● Line <0>");
  });
});
