import { expect } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../scripts/compile";
import { call } from "../../support";
import { edit, TOOLCHAINS, use, worldOf } from "../steps";
import { testWith } from "../test-with";

const config = { tools: { diagnostics: { wait_ms: 60_000 } } };

const typescript = {
  files: {
    "tsconfig.json": { compilerOptions: { strict: true, lib: ["es5"], types: [] } },
    "src/[id]/订单 1.ts": 'import { total } from "../cart";\nexport const sum = total(1);\n',
    "src/cart.ts":
      'export function total(count: number): number {\n  return count;\n}\nexport const old: number = "";\n',
  },
  library: "src/cart.ts",
  user: "src/[id]/订单 1.ts",
  signature: ["count: number)", "count: number, tax: number)"],
  old: true,
};

/** In each, `user` calls `total` of `library`. With `old`, the library has an error from the start. */
const PROJECTS = [
  {
    name: "rust-analyzer",
    probe: ["rust-analyzer", "--version"],
    files: {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "pub mod cart;\npub fn sum() -> u32 { cart::total(1) }\n",
      "src/cart.rs": "pub fn total(_count: u32) -> u32 {\n    1\n}\n",
    },
    library: "src/cart.rs",
    user: "src/lib.rs",
    signature: ["_count: u32)", "_count: u32, _tax: u32)"],
  },
  { ...typescript, name: "TypeScript 7", probe: ["tsc"] },
  {
    ...typescript,
    name: "TypeScript 5",
    probe: ["typescript-language-server"],
    compiler: join(ROOT, ".cache/language-servers/node_modules/typescript"),
  },
  {
    name: "pyright",
    probe: ["pyright-langserver"],
    files: {
      "main.py": "from cart import total\nprint(total(1))\n",
      "cart.py": 'def total(count: int) -> int:\n    return count\n\nold: int = ""\n',
    },
    library: "cart.py",
    user: "main.py",
    signature: ["count: int)", "count: int, tax: int)"],
    old: true,
  },
  {
    name: "gopls",
    probe: ["gopls"],
    files: {
      "go.mod": "module shop\n\ngo 1.21\n",
      "main.go": "package main\nfunc main() { total(1) }\n",
      "cart.go": "package main\nfunc total(count int) int { return count }\n",
    },
    library: "cart.go",
    user: "main.go",
    signature: ["count int)", "count int, tax int)"],
  },
  {
    name: "clangd",
    probe: ["clangd"],
    files: {
      "main.c": '#include "cart.h"\nint main(void) { return total(1); }\n',
      "cart.h": "int total(int count);\n",
    },
    library: "cart.h",
    user: "main.c",
    signature: ["int count)", "int count, int tax)"],
  },
] as any[];

for (const { name, probe, files, library, user, signature, old, compiler } of PROJECTS) {
  testWith(...probe)(
    `${name}: a project is broken and mended, by an edit and by a command`,
    async () => {
      const [good, bad] = signature;
      const steps = [
        use("get_diagnostics"),
        edit(library, good, bad),
        use("get_diagnostics", { path: user }),
        edit(library, bad, good),
        use("get_diagnostics", { path: user }),
        use("symbols", { action: "definition", name: "total", path: user }),
        use("symbols", { action: "references", name: "total" }),
        use("symbols", { action: "hover", name: "total" }),
        use("symbols", { action: "outline", path: library }),
        call("run_command", { command: `perl -pi -e 's/total/other/' ${library}` }),
        use("get_diagnostics", { path: user, filter: "length" }),
      ];
      await using world = await worldOf(steps, { files, config, env: TOOLCHAINS });
      if (compiler) {
        mkdirSync(world.path("node_modules"));
        symlinkSync(compiler, world.path("node_modules/typescript"));
      }
      await world.run(["--trust", "Go"]);

      const [atStart, broken, asked, mended, clean, definition, references, hover, outline, , renamed] = world.results;
      expect(atStart).toMatch(old ? /^1 error, 0 warnings$/m : /^0 errors, 0 warnings$/);
      expect(broken!.split("\n")).toEqual([
        `Edited ${library}`,
        "New errors:",
        user,
        expect.stringMatching(/^2:\d+ error/),
      ]);
      expect(asked).toStartWith(`${user}\n2:`);
      expect(mended).toBe(`Edited ${library}\nNo new errors.`);
      expect(clean).toBe("0 errors, 0 warnings");
      expect(definition).toMatch(new RegExp(`^${library}\n\\d:.*total`));
      expect(references).toContain(`${user}\n`);
      expect(hover).toContain("count");
      expect(outline).toMatch(/^[\d-]+ function total/);
      expect(renamed).toBe("1");
    },
    120_000,
  );
}

const [rust] = PROJECTS;

testWith(...rust.probe)(
  "rust-analyzer: what cargo cannot check is unknown",
  async () => {
    const breakManifest = call("run_command", { command: "echo '[[[' >> Cargo.toml" });
    const steps = [use("get_diagnostics", { path: "src/stray.rs" }), breakManifest, use("get_diagnostics")];
    await using world = await worldOf(steps, {
      files: { ...rust.files, "src/stray.rs": "fn f() { g() }\n" },
      env: TOOLCHAINS,
    });
    await world.run(["--trust", "Go"]);
    expect(world.results[0]).toContain("Diagnostics are unknown. no crate includes");
    expect(world.results[2]).toStartWith("SERVER_UNAVAILABLE: Diagnostics are unknown");
  },
  120_000,
);

testWith(...rust.probe)(
  "rust-analyzer: an old error that a new one hid for a while is not new",
  async () => {
    const [good, bad] = rust.signature;
    const steps = [
      use("get_diagnostics", { path: "src" }),
      edit(rust.library, good, bad),
      edit(rust.library, bad, good),
    ];
    const files = { ...rust.files, "benches/old.rs": "fn main() { gone() }\n" };
    await using world = await worldOf(steps, { files, config, env: TOOLCHAINS });
    await world.run(["--trust", "Go"]);
    expect(world.results[0]).toEndWith("[the build fails in benches/old.rs, which can hide errors here]");
    expect(world.results[2]).toEndWith("No new errors.");
  },
  120_000,
);

testWith(...rust.probe).each([
  ["build script", { "build.rs": "fn main() { panic!() }" }],
  ["dependency", { "Cargo.toml": `${rust.files["Cargo.toml"]}[dependencies]\nnever-downloaded = "1"` }],
])(
  "rust-analyzer: a failing %s is never clean",
  async (_, files) => {
    await using world = await worldOf([use("get_diagnostics")], {
      files: { ...rust.files, ...files },
      env: TOOLCHAINS,
    });
    await world.run(["--trust", "Go"]);
    expect(world.results[0]).toContain("Diagnostics are unknown. cargo check fails: error");
  },
  120_000,
);

testWith(...rust.probe)(
  "rust-analyzer: .rust-analyzer.toml has an effect",
  async () => {
    const files = {
      "Cargo.toml": `${rust.files["Cargo.toml"]}[features]\nextra = []`,
      ".rust-analyzer.toml": '[cargo]\nfeatures = ["extra"]',
      "src/lib.rs": '#[cfg(feature = "extra")] compile_error!("on");',
    };
    await using world = await worldOf([use("get_diagnostics", { filter: "length" })], { files, env: TOOLCHAINS });
    await world.run(["--trust", "Go"]);
    expect(world.results).toEqual(["1"]);
  },
  120_000,
);
