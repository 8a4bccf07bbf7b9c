import { describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { call, startWorld } from "../../support";
import { heldReply, lastMessage, openTerminal } from "./session";

describe.concurrent("the input", () => {
  test("typed text and a folded paste reach the model exactly", async () => {
    await using world = await startWorld({ script: ["好的"] });
    const terminal = await openTerminal(world);
    const lines = Array.from({ length: 30 }, (_, at) => `第 ${at} 行\t@secret.txt`).join("\n");
    world.write({ "secret.txt": "not for the model" });
    terminal.type("请看🙂");
    terminal.paste(lines);
    terminal.type("谢谢");
    await terminal.waitFor("[Pasted 30 lines]谢谢");
    terminal.press("enter");
    await terminal.waitFor("● 好的");
    expect(lastMessage(world)).toEndWith(`请看🙂${lines}谢谢`);
    expect(world.requests[0].text).not.toContain("not for the model");
  });

  test("a paste in chunks keeps its lines, however they are broken, and is not sent", async () => {
    await using world = await startWorld({ script: ["Got it."] });
    const terminal = await openTerminal(world);
    for (const chunk of [
      "\x1b[200~one\rtwo\r",
      "\nthree\x1b[10",
      "6;5ufour\x1b[13ufive\x1b[27;5;106~six\x1b[20",
      "1~",
    ]) {
      terminal.type(chunk);
      await new Promise(setImmediate);
    }
    await terminal.waitFor("❯ one\n  two\n  three\n  four\n  five\n  six\n");
    expect(world.requests).toHaveLength(0);
    terminal.type("\x1b[13;2useven\neight\\\rnine\r");
    await terminal.waitFor("Got it.");
    expect(lastMessage(world)).toEndWith("one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine");
  });

  test("the real cursor is at the caret while a reply streams, and a message sent then steers the turn", async () => {
    const reply = heldReply("Working on it.\n\nStill", " going.");
    await using world = await startWorld({ script: [reply.step, "Steered."] });
    const terminal = await openTerminal(world);
    terminal.type("start\r");
    await terminal.waitFor("Still");
    terminal.type("ab中文");
    terminal.press("left");
    const rowOfDraft = () => terminal.screen().split("\n").indexOf("❯ ab中文");
    await terminal.waitFor(() => terminal.cursor().x === 2 + 4 && terminal.cursor().y === rowOfDraft());
    terminal.press("enter");
    await terminal.waitFor("Type to steer");
    reply.release();
    await terminal.waitFor("● Steered.");
    expect(lastMessage(world)).toBe("ab中文");
  });

  test("under tmux, text after a joined emoji is kept", async () => {
    await using world = await startWorld({ script: ["Hi."], env: { TMUX: "/none,1,0", TERM: "tmux-256color" } });
    const terminal = await openTerminal(world);
    terminal.type("👨‍👩‍👧 家人\r");
    await terminal.waitFor("● Hi.");
    expect(terminal.text()).toContain("家人");
  });

  test("a turn that fails gives back the messages that were to steer it", async () => {
    const gate = Promise.withResolvers<void>();
    const script = [() => gate.promise.then(() => ({ error: { status: 400, message: "No such model." } }))];
    await using world = await startWorld({ script });
    const terminal = await openTerminal(world);
    terminal.type("first\r");
    await world.server.request(0);
    terminal.type("second\r");
    await terminal.waitFor(/❯ second\n[^]*Type to steer/);
    gate.resolve();
    await terminal.waitFor(/✗ .*No such model[^]*─\n❯ second\n─/);
  });

  test("keys typed before the trust prompt are kept, and answer nothing", async () => {
    const hooks = { version: 1, hooks: [{ event: "turn_start", action: { type: "command", command: "true" } }] };
    await using world = await startWorld({ files: { ".bettercode/hooks.yaml": hooks }, script: ["Hi."] });
    const terminal = world.terminal();
    terminal.type("2 things");
    await terminal.waitFor("Tab to answer");
    terminal.press("escape");
    await terminal.waitFor(/❯ 2 things\n.*\n.*test-model/);
    expect(terminal.text()).toMatch(/ignored/i);
  });

  test("a first run takes a pasted key, never shows it, and goes on to a task", async () => {
    await using world = await startWorld({ config: false, script: ["Hello."] });
    const terminal = world.terminal();
    const answer = async (question: string, keys: string) => {
      await terminal.waitFor(new RegExp(`◆ .*${question}[^]*Enter confirms`));
      terminal.type(keys);
    };
    await answer("Which model service", "\x1b[A\r");
    await answer("address", `${world.server.url}/v1\r`);
    await answer("protocol", "\r");
    await answer("your key", "\x1b[200~sk-pasted-4711\r\n\x1b[201~\r");
    await answer("could not be tested", "3");
    await answer("model id", "test-model\r");
    await terminal.waitFor("test-model · default");
    terminal.type("hi\r");
    await terminal.waitFor("● Hello.");
    expect(world.requests.at(-1).headers).toMatchObject({ authorization: "Bearer sk-pasted-4711" });
    expect(terminal.raw).not.toContain("pasted-4711");
  });

  test("a provider is picked when none is the default", async () => {
    await using world = await startWorld({ config: false });
    const providers = ["first", "second"].map((name) => world.provider({ name, model: `${name}-model` }));
    world.writeHome({ ".bettercode/config.yaml": { providers } });
    const terminal = world.terminal();
    await terminal.waitFor("Enter confirms");
    terminal.press("down");
    terminal.press("enter");
    await terminal.waitFor(/second-model · default/);
    expect(terminal.text()).not.toContain("Which provider?");
  });

  test("Up and Down go through earlier prompts, also of an earlier run, and come back to the draft", async () => {
    const earlier = `${JSON.stringify({ text: "上一条" })}\r\n{"text": broken\n`;
    await using world = await startWorld({ files: { ".bettercode/prompt_history.jsonl": earlier }, script: ["Yes."] });
    const terminal = await openTerminal(world);
    terminal.type("newer\r");
    await terminal.waitFor("● Yes.");
    terminal.type("draft\x1b[A\x1b[A");
    await terminal.waitFor(/─\n❯ 上一条\n─/);
    terminal.type("\x1b[B\x1b[B");
    await terminal.waitFor(/─\n❯ draft\n─/);
    expect(world.read(".bettercode/prompt_history.jsonl")).toEndWith('{"version":1,"text":"newer"}\n');
  });

  test.each([
    ["is left alone while most of it is kept", 200, 201],
    ["is cut to the last 200 once that halves it", 500, 200],
  ])("a large history %s", async (_, before, after) => {
    const path = ".bettercode/prompt_history.jsonl";
    const line = (_: unknown, at: number) => `${JSON.stringify({ version: 1, text: `${at}`.padEnd(6000, "x") })}\n`;
    await using world = await startWorld({
      files: { [path]: Array.from({ length: before }, line).join("") },
      script: ["Yes.", "Again."],
    });
    const terminal = await openTerminal(world);
    terminal.type("one\r");
    await terminal.waitFor("● Yes.");
    const { ino } = statSync(world.path(path));
    expect(world.read(path).match(/\n/g)).toHaveLength(after);
    terminal.type("two\r");
    await terminal.waitFor("● Again.");
    expect(world.read(path).match(/\n/g)).toHaveLength(after + 1);
    expect(statSync(world.path(path)).ino).toBe(ino);
  });

  test("context use has no figure until there is a request to count", async () => {
    await using world = await startWorld({ script: [{ text: "Yes.", usage: { input: 5000, output: 0 } }] });
    const terminal = await openTerminal(world);
    terminal.type("/status\r");
    await terminal.waitFor(/nothing sent yet; a window of 200,000 tokens[^]* -\/200K/);
    terminal.type("hi\r");
    await terminal.waitFor(/ 5(\.0\d)?K\/200K/);
  });

  test("commands and files are completed, and @ attaches the file", async () => {
    await using world = await startWorld({ files: { "docs/订单 说明.md": "ships on Monday\n" }, script: ["Monday."] });
    const terminal = await openTerminal(world);
    terminal.type("/statusl");
    await terminal.waitFor("❯ /statusline");
    terminal.type("\t\r");
    await terminal.waitFor((text) => !text.includes("test-model"));
    terminal.type("when? @d说明");
    await terminal.waitFor("❯ docs/订单 说明.md");
    terminal.type("\t\r");
    await terminal.waitFor("● Monday.");
    expect(lastMessage(world)).toContain('when? @"docs/订单 说明.md"');
    expect(lastMessage(world)).toContain("ships on Monday");
    expect(terminal.text()).not.toContain("ships on Monday");
  });

  test("! runs a command into the conversation, and the next message waits for it", async () => {
    await using world = await startWorld({ script: ["Seen."] });
    const terminal = await openTerminal(world);
    terminal.type("!echo $((6 * 7))z\rwhat was that?\r");
    await terminal.waitFor("● Seen.");
    expect(terminal.text()).toContain("│ 42z");
    expect(world.requests[0].text).toContain("42z");
  });

  test("Ctrl+G edits the draft in $EDITOR", async () => {
    const files = { "my editor": '#!/bin/sh\nprintf "%s, edited\\r\\n" "$(cat "$2")" > "$2"\n' };
    await using world = await startWorld({ files, env: { EDITOR: '"./my editor" --wait' } });
    const terminal = await openTerminal(world);
    terminal.type("草稿");
    terminal.press("ctrl+g");
    await terminal.waitFor(/❯ 草稿, edited\n─/);
    expect(terminal.text().match(/❯/g)).toHaveLength(1);
  });

  test("Esc stops the turn, gives back what was queued, and leaves a conversation that goes on", async () => {
    const script = [call("run_command", { command: "echo up$((1 + 1)); sleep 60" }), "Fine."];
    await using world = await startWorld({ script, args: ["--permission-mode", "allow"] });
    const terminal = await openTerminal(world);
    terminal.type("go\r");
    await terminal.waitFor(/⟳ run_command\(echo.*\n.*│ up2/);
    terminal.type("later\r");
    await terminal.waitFor(/❯ later\n[^]*Type to steer/);
    terminal.press("escape");
    await terminal.waitFor(/Interrupted\.[^]*─\n❯ later\n─/);
    terminal.press("enter");
    await terminal.waitFor("● Fine.");
    expect(world.results[0]).toStartWith("CANCELLED");
  });
});
