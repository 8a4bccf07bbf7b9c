import { expect, test } from "bun:test";
import { checkArguments } from "../../../src/tools/cargo/arguments";
import { call } from "../../support";
import { edit, TOOLCHAINS, use, worldOf } from "../steps";
import { testWith } from "../test-with";

const withCargo = testWith("cargo", "--version");
const MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[features]\nextra = []\n';
const LIBRARY = `pub fn total(count: u32) -> u32 {
    let unused = 1;
    count + "1"
}
pub fn first(name: String) -> usize {
    drop(name);
    name.len()
}
#[test] fn adds_one() { assert_eq!(total(1), 3); }
#[test] fn passes() {}
`;
const crate = (steps: any[], library: string, options: any = {}) =>
  worldOf(steps, {
    env: TOOLCHAINS,
    ...options,
    files: { "Cargo.toml": MANIFEST, "src/lib.rs": library, ...options.files },
  });

withCargo(
  "--no-shell is enough to fix and test a crate",
  async () => {
    const check = (filter?: string) => call("cargo_check", { filter });
    const steps = [
      check(),
      check("length"),
      check('.code == "E0382"'),
      edit("src/lib.rs", '"1"', "1"),
      edit("src/lib.rs", "drop(name);", ""),
      check("warnings"),
      call("cargo", { cmd: "test" }),
      edit("src/lib.rs", "(1), 3", "(1), 2"),
      call("cargo", { cmd: "test", args: ["--lib"] }),
      call("run_command", { command: "ls" }),
    ];
    await using world = await crate(steps, LIBRARY);
    await world.run(["--no-shell", "Go"]);
    const [all, length, byCode, , , warnings, failing, , passing, shell] = world.results;
    expect(world.requests[0]!.tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["cargo", "cargo_check", "get_diagnostics", "git_diff", "web_search"]),
    );
    expect(all).toMatch(
      /^src\/lib\.rs\n3:11 error\[E0277\] cannot add `&str` to `u32`.*\n7:5 error\[E0382\].*line 6: value moved here.*\n2 errors/,
    );
    expect(length).toBe("2");
    expect(byCode).toMatch(/^src\/lib\.rs\n7:5 .*\n2 errors/);
    expect(warnings).toMatch(/^src\/lib\.rs\n2:9 warning\[unused_variables\].*\n0 errors, 1 warning$/);
    expect(failing).toMatch(/adds_one[^]*left: 2[^]*1 passed; 1 failed[^]*\[exit 101\]/);
    expect(failing).not.toContain("passes");
    expect(passing).toEndWith("test result: ok. 2 passed; 0 failed");
    expect(shell).toStartWith("TOOL_");
    expect(world.requests.at(-1)!.text.match(/The build failed/g)).toHaveLength(1);
  },
  60_000,
);

withCargo("a broken manifest is a failure, also for the filter length", async () => {
  await using world = await crate([use("cargo_check", { filter: "length" })], "", {
    files: { "Cargo.toml": `${MANIFEST}[[[` },
  });
  const { events } = await world.run(["--output", "json", "Go"]);
  expect(events.find(({ type }) => type === "tool_result")).toMatchObject({
    ok: false,
    output: expect.stringMatching(/^error[^]*Cargo\.toml/),
  });
});

withCargo("extra_check_flags has an effect, and files are named from the root", async () => {
  const files = {
    "core/Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"',
    "core/shop/Cargo.toml": MANIFEST,
    "core/shop/src/lib.rs": '#[cfg(feature = "extra")] compile_error!("on");',
  };
  const config = { build: { extra_check_flags: ["--all-features"] } };
  await using world = await worldOf([use("cargo_check"), use("cargo", { cmd: "check" })], {
    files,
    config,
    env: TOOLCHAINS,
  });
  await world.run("Go");
  expect(world.results).toEqual(["core/shop/src/lib.rs\n1:27 error on\n1 error, 0 warnings", "0 errors, 0 warnings"]);
});

withCargo("the time-out stops a program, and both tools count as running the project's code", async () => {
  const files = { "build.rs": 'fn main() { std::fs::write("ran", "").unwrap(); loop { std::thread::park() } }' };
  const script = [
    use("cargo_check"),
    use("cargo", { cmd: "build" }),
    "Refused.",
    use("cargo", { cmd: "run" }),
    "Planned.",
    use("cargo_check"),
  ];
  await using world = await crate(script, "", { files, args: [], config: { tools: { cargo: { timeout_ms: 500 } } } });
  await world.run("Go");
  await world.run(["--continue", "--plan", "--permission-mode", "allow", "Go"]);
  expect(world.exists("ran")).toBe(false);
  await world.run(["--continue", "--plan", "--permission-mode", "allow", "Go"]);
  expect(world.results.map((result) => result.split(":")[0])).toEqual([
    "PERMISSION_UNAVAILABLE",
    "PERMISSION_UNAVAILABLE",
    "TOOL_UNAVAILABLE",
    "TIMEOUT",
  ]);
});

const verdict = (line: string) => checkArguments(line.split(" ")[0] as any, line.split(" ").slice(1))._tag;

test.each([
  "test -p shop --features=a,b cart::total -- --nocapture",
  "run --release --bin shop -- --config x",
  "clippy --all-targets -- -D warnings -Aclippy::all",
  "build -j4 --target x86_64-unknown-linux-gnu",
  "fmt -- --check",
  "update serde --precise 1.0.0",
])("cargo %s is taken", (line) => expect(verdict(line)).toBe("Success"));

test.each([
  "build --config build.rustc-wrapper='x'",
  "build --config=x.toml",
  "build -p --config x",
  "check -Zunstable-options",
  "check -vZx",
  "run --manifest-path ../other/Cargo.toml",
  "clean --target-dir ..",
  "build --target ./spec.json",
  "build --target spec.json",
  "doc --open",
  "clippy -- -Clinker=x",
  "clippy -- -C x",
  "clippy -- @arguments",
  "fmt -- ../other.rs",
  "check -- x",
])("cargo %s is refused", (line) => expect(verdict(line)).toBe("Failure"));
