import { expect, test } from "bun:test";
import { EMPTY_BILL } from "../../../src/domain/bill";
import { diffOf } from "../../../src/domain/diff";
import { drawBlock } from "../../../src/frontends/tui/draw/block";
import { highlighted } from "../../../src/frontends/tui/draw/highlight";
import { textOf, widthOf } from "../../../src/frontends/tui/draw/line";
import { drawLiveArea } from "../../../src/frontends/tui/draw/live-area";
import { commandItems } from "../../../src/frontends/tui/state/completion";
import { Conversation } from "../../../src/frontends/tui/state/conversation";
import { approvalForm, Dialog, questionForm } from "../../../src/frontends/tui/state/dialog";
import { draftOf } from "../../../src/frontends/tui/state/draft";
import { appearanceOf } from "../../../src/frontends/tui/theme";

const diff = diffOf(
  "src/订单.rs",
  "fn total() -> u32 {\n    1 // 总价\n}\n",
  "fn total() -> u32 {\n    2 // 总价，含税与运费，四舍五入到分\n}\n",
);
const status = {
  model: "deepseek-v4-pro",
  mode: "default",
  contextTokens: 12_300,
  contextWindow: 128_000,
  bill: { ...EMPTY_BILL, requests: 3, cost: 0.0123, usage: { ...EMPTY_BILL.usage, input: 100, cacheRead: 900 } },
  tools: ["read_file", "edit_file", "run_command"],
  branch: "修复/总价",
};
const REPLY = `## 总价已修复

**注意：**循环漏掉了*最后*一项，见 \`total()\` 和[文档](https://example.com/d)。~~旧的~~
![图](a.png) <b>HTML</b> stays text, and a [reference][1] keeps its address.

1. 第一步
   - [x] nested
2. Second

> 引用
>
> ---

    indented code

\`\`\`python
def total(items):  # 一行很长的注释，它不会被截断，只会折行
    return sum(items)
\`\`\`

| 情况 | Before | After |
|---|--:|:-:|
| 三件商品 | 3 | 6 |
| empty | 0 | 0 |

[1]: https://example.com/r
`;
const read = { callId: "1", tool: "read_file", summary: "src/订单.rs, offset=10" };
const run = { callId: "3", tool: "run_command", summary: "cargo test" };
const items = ["done", "active", "open"].map((state) => ({ text: `步骤 ${state}`, state }));
const WORKING = [
  { type: "turn_start" },
  { type: "user", text: "修复 **总价**，然后运行测试，并且告诉我结果如何" },
  { type: "assistant", parts: [{ type: "reasoning", text: "先读文件。" }] },
  { type: "tool_result", ...read, ok: true, output: "10\tfn total()" },
  { type: "tool_result", callId: "2", tool: "edit_file", summary: "src/订单.rs", ok: true, output: "", display: diff },
  {
    type: "tool_result",
    callId: "t",
    tool: "todo",
    summary: "",
    ok: true,
    output: "",
    display: { kind: "todo", items },
  },
  { type: "tool_start", ...run },
  { type: "tool_progress", callId: "3", tail: "Compiling 订单 v0.1.0\nrunning 2 tests" },
  { type: "tool_start", from: "sa-1", callId: "9", tool: "search_code", summary: "总价" },
];
const FINISHED = [
  ...WORKING,
  { type: "turn_end", from: "sa-1" },
  { type: "tool_result", ...run, ok: false, output: "", error: { code: "TIMEOUT", message: "It ran for 300 s." } },
  { type: "assistant", parts: [{ type: "text", text: REPLY }] },
  { type: "turn_end", reason: "completed" },
];
const shares = [
  { label: "系统", amount: 500 },
  { label: "Messages", amount: 30_000 },
];
const blocks = [
  { kind: "grid", total: 128_000, shares },
  { kind: "fields", fields: [["模型", "deepseek-v4-pro, with a value that is long enough to wrap"]] },
];
const commands = [
  { name: "plan", usage: "[on|off]", summary: "Enter Plan Mode" },
  { name: "permission", summary: "权限" },
];
const approval = {
  tool: "edit_file",
  summary: "src/订单.rs",
  reasons: ["Changes it"],
  preview: diff,
  rules: ["write_file(src/**)"],
};
const options = Array.from({ length: 14 }, (_, at) => ({ value: `${at}`, label: `会话 ${at}`, detail: "2 hours ago" }));

const SCREENS = {
  start: [
    [{ type: "notice", level: "warning", text: "The model's window is unknown, so 128K is assumed." }],
    { draft: draftOf("/p"), menu: { items: commandItems(commands, "p"), selected: 0 } },
  ],
  working: [WORKING, { queued: ["还有文档"], draft: draftOf("正在输入\n第二行") }],
  finished: [FINISHED, {}],
  details: [FINISHED, { details: true, sidebar: true, liveOnly: true }],
  approval: [[], { dialog: new Dialog(approvalForm(approval)), liveOnly: true }],
  picker: [[], { dialog: new Dialog(questionForm({ title: "Resume which?", options })), liveOnly: true }],
  panel: [[{ type: "panel", panel: { title: "Context", blocks } }], { status: { ...status, planning: true } }],
};

function draw([events, changes], width, height = 30) {
  const look = { width, glyphs: appearanceOf({}).glyphs };
  const conversation = new Conversation();
  if (events.length === 1 && changes.menu) conversation.add({ kind: "banner", caption: "v1  ~/商店" });
  events.forEach((event, at) => conversation.apply(event, at * 1000));
  const view = {
    conversation,
    status,
    draft: draftOf(""),
    queued: [],
    statusLine: true,
    scroll: 0,
    now: 9000,
    motion: true,
  };
  const live = drawLiveArea({ ...view, ...changes }, look, height).lines;
  return { live, finished: changes.liveOnly ? [] : conversation.output.flatMap((block) => drawBlock(block, look)) };
}

for (const [name, screen] of Object.entries(SCREENS)) {
  test.each([40, 80, 120])(`${name} at %d columns`, (width) => {
    const { finished, live } = draw(screen, width);
    const lines = [...finished, [], ...live];
    expect(lines.map((line) => textOf(line).trimEnd()).join("\n")).toMatchSnapshot();
  });

  test(`${name} fits every terminal`, () => {
    for (let width = 1; width < 70; width += 3) {
      for (const height of [1, 4, 10, 24]) {
        const { finished, live } = draw(screen, width, height);
        expect(live.length).toBeLessThanOrEqual(height);
        if (width >= 16) expect([...finished, ...live].filter((line) => widthOf(line) > width).map(textOf)).toEqual([]);
      }
    }
  });
}

test.each([
  ["rust", "fn main() {}"],
  ["go", "func main() {}"],
  ["Python", "def f(): pass"],
  ["ts", "interface A<T> {}"],
  ["javascript", "const a = '&amp;' && 1"],
  ["c", "return 0;"],
  ["c++", "namespace a {}"],
  ["java", "class A {}"],
  ["sh", 'echo "$HOME"'],
  ["json", '{"a": 1}'],
  ["yaml", "a: 1"],
  ["diff", "+added"],
  ["cs", "class A {}"],
  ["css", "a { top: 0 }"],
  ["Dockerfile", "FROM a"],
  ["ini", "a=1"],
  ["toml", "a = 1"],
  ["kt", "fun f() {}"],
  ["html", "<a>库</a>"],
  ["rb", "def f; end"],
  ["sql", "SELECT 1"],
])("%s is coloured, and its text is unchanged", (language, code) => {
  const line = highlighted(code, language);
  expect(textOf(line)).toBe(code);
  expect(line.some(({ style }) => style.color)).toBe(true);
});
