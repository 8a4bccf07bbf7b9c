import { expect, test } from "bun:test";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { reference } from "../../scripts/reference";
import { call, startWorld } from "../support";

test("every line of --output json fits the published schema", async () => {
  const { $schema: _, ...schema } = JSON.parse(reference()["docs/events.schema.json"]);
  const validate = new AjvJsonSchemaValidator().getValidator(schema);
  await using world = await startWorld({
    args: ["--permission-mode", "allow", "--output", "json"],
    script: [
      { error: { status: 429 }, headers: { "retry-after": "0" } },
      call("write_file", { path: "a.txt", content: "a\n" }, { reasoning: "Hmm." }),
      call("run_command", { command: "cat a.txt; exit 3" }),
      call("no_such_tool"),
      "Done.",
    ],
  });
  const runs = [await world.run("go"), await world.run("/status"), await world.run(["--provider", "none", "go"])];
  const events = runs.flatMap((run) => run.events);
  expect(new Set(events.map(({ type }) => type)).size).toBeGreaterThan(12);
  expect(events.filter((event) => !validate(event).valid)).toEqual([]);
  expect(validate({ type: "text_delta" }).valid).toBe(false);
});
