// A language server with the habits that real ones have been seen to have. Each line with BAD in it is an error.
import { appendFileSync, existsSync, watch } from "node:fs";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

const habit = process.argv[2];
const log = (line: string) => appendFileSync("server.log", `${line}\n`);
const rpc = createMessageConnection(new StreamMessageReader(process.stdin), new StreamMessageWriter(process.stdout));
log(`start ${process.env.DEEPSEEK_API_KEY ?? "without key"}`);
// Only a signal ends it.
setInterval(() => {}, 1000);

let answered: Promise<unknown>;
rpc.onRequest("initialize", () =>
  habit === "mute" ? new Promise(() => {}) : { capabilities: { textDocumentSync: 1 } },
);
rpc.onNotification("initialized", () => {
  const configuration = rpc.sendRequest("workspace/configuration", { items: [{ section: "toy" }] });
  const registered = rpc.sendRequest("client/registerCapability", { registrations: [] });
  answered = Promise.all([registered, configuration.then((value) => log(JSON.stringify(value)))]);
});

/** While the file `hold` exists, nothing is published. */
function released(): Promise<void> {
  return new Promise((resolve) => {
    const look = () => existsSync("hold") || (watcher.close(), resolve());
    const watcher = watch(".", look);
    look();
  });
}

async function publish({ uri, version }: any, text: string) {
  if (habit === "crash") process.exit(3);
  await answered;
  await released();
  const diagnostics = text.split("\n").flatMap((content, line) => {
    const at = { line, character: 0 };
    return content.includes("BAD") ? [{ range: { start: at, end: at }, message: "It is bad" }] : [];
  });
  const respelled = decodeURIComponent(uri).replace(/[^\w/:.-]/gu, (one) =>
    Buffer.from(one).toHex().replace(/../g, "%$&"),
  );
  await rpc.sendNotification("textDocument/publishDiagnostics", { uri: respelled, version, diagnostics });
}
rpc.onNotification("textDocument/didOpen", ({ textDocument }) => publish(textDocument, textDocument.text));
rpc.onNotification("textDocument/didChange", (change) => publish(change.textDocument, change.contentChanges[0].text));
rpc.listen();
