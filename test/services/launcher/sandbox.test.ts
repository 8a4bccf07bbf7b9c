import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { call, DUMMY_KEY, type Reply, type World, type WorldOptions } from "../../support";
import { job, sh, worldThatRuns } from "../../tools/shell/support";
import { use } from "../../tools/steps";
import { useSystems } from "./systems";

const HINT = "unsandboxed=true";
const GIT = "git -c user.name=a -c user.email=a@example.com";
const PRIVATE_KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nnot a key\n";

describe.each(useSystems())("$name as $user", ({ name, path, run }) => {
  const start = (steps: (string | Reply)[], options: WorldOptions = {}) =>
    worldThatRuns(steps, { ...options, env: { PATH: path(), ...options.env } });

  test("writes reach only the project, the temporary folder, caches and added folders", async () => {
    const files = {
      write:
        '#!/bin/bash\nfor to in . $TMPDIR ~/.cache ~/.npm ~/extra ~ ~/.bettercode .. link; do touch $to/made 2>/dev/null && echo "${to##*/}"; done; true',
      spoil:
        "#!/bin/bash\necho changed > ~/kept; truncate -s 0 ~/kept; mv ~/kept .; ln ~/kept hard && echo more >> hard; rm ~/kept",
      "package.json": {},
    };
    await using world = await start(["./write", "./spoil", "yes | head -1"], {
      files,
      homeFiles: { kept: "as it was" },
      config: { sandbox: { writable: ["~/extra"] } },
    });
    symlinkSync(world.home, world.path("link"));
    await run(world);
    expect(world.results).toEqual([".\ntmp\n.cache\n.npm\nextra", expect.stringContaining(HINT), "y"]);
    expect(world.read(join(world.home, "kept"))).toBe("as it was");
  });

  test("keys cannot be read, and the rest of ~/.ssh and the agent's socket can", async () => {
    const look = `#!/bin/bash
      cd ~; cat .bashrc .profile .bettercode/config.yaml .bettercode/sessions/*/*.jsonl .bettercode/skills/a/note .ssh/work .ssh/known_hosts .ssh/work.pub 2>/dev/null
      for pid in $PPID $(cut -d' ' -f4 /proc/$PPID/stat); do tr '\\0' '\\n' < /proc/$pid/environ; done 2>/dev/null | grep -c OPENAI
      perl -MIO::Socket::UNIX -e 'print readline IO::Socket::UNIX->new($ENV{SSH_AUTH_SOCK})'`;
    await using world = await start(["exec ./look"], {
      files: { look },
      homeFiles: {
        ".bettercode/skills/a/note": "skill\n",
        ".ssh/work": PRIVATE_KEY,
        ".bashrc": `export OPENAI_API_KEY=${DUMMY_KEY}\n`,
        ".profile": "profile\n",
        ".ssh/work.pub": "public\n",
        ".ssh/known_hosts": "hosts\n",
      },
      env: { OPENAI_API_KEY: DUMMY_KEY },
    });
    const unix = join(world.home, ".ssh/agent");
    using _agent = Bun.listen({ unix, socket: { open: (socket) => void socket.end("agent"), data() {} } });
    Object.assign(world.env, { SSH_AUTH_SOCK: unix });
    await run(world);
    expect(world.results).toEqual(["profile\nskill\nhosts\npublic\n0\nagent"]);
  });

  test("git commits and pushes, also from a linked worktree", async () => {
    await using world = await start(
      [`echo b > b && git add -A && ${GIT} commit -qm b && git push -qu origin side && git status -sb`],
      { git: true },
    );
    world.git("init", "--quiet", "--bare", "../tmp/remote.git");
    world.git("remote", "add", "origin", join(world.root, "tmp/remote.git"));
    world.git("worktree", "add", "--quiet", "-b", "side", "../side");
    const { stderr } = await run(world, "Go", join(world.root, "side"));
    expect(world.results).toEqual(["## side...origin/side"]);
    expect(stderr).not.toContain("Changed while");
  });

  test("a push to a repository that is out of bounds fails, and the model is told why", async () => {
    await using world = await start(["git push -qu origin main"], { git: true });
    world.git("init", "--quiet", "--bare", "../remote.git");
    world.git("remote", "add", "origin", join(world.root, "remote.git"));
    await run(world);
    expect(world.results[0]).toContain(HINT);
  });

  test("a sub-agent commits in its worktree, and neither its commands nor its tools change the checkout", async () => {
    const work = `#!/bin/bash\necho b > b && git add b && ${GIT} commit -qm b && echo committed; touch ../../../made`;
    const steps = [
      sh("./work"),
      call("write_file", { path: "../../../made", content: "" }),
      call("read_file", { path: "private/pin" }),
      sh("./detach"),
    ];
    let results: string[] = [];
    await using world = await start([call("agent", { role: "apart", task: "Work there" })], {
      git: true,
      files: { work, detach: "#!/bin/bash\ntext=$(<.git); echo $text > .git", "private/pin": "4711" },
      homeFiles: {
        ".bettercode/agents/apart.md": "---\nname: apart\ndescription: Apart\nisolation: worktree\n---\nWork.",
        ".bettercode/permissions.yaml": { rules: [{ effect: "deny", expression: "read_file(private)" }] },
      },
      routes: [{ when: "Work there", script: [...steps, (request) => ((results = request.results), "Worked.")] }],
    });
    const { stderr } = await run(world);
    expect(results[0]).toMatch(/^committed\n.*cannot touch/);
    expect(results.slice(1, 3).map((text) => text.split(":")[0])).toEqual([
      "PERMISSION_UNAVAILABLE",
      "PERMISSION_DENIED",
    ]);
    expect(world.exists("made")).toBe(false);
    expect(name === "bubblewrap" ? results[3] : stderr).toMatch(
      /\.git: Read-only|Changed while a command ran: \.git\b/,
    );
  });

  test("a change to hooks or settings is blocked where that can be done, and else reported", async () => {
    const plant = `#!/bin/bash
      echo x > .git/hooks/pre-push; echo '# x' >> .bettercode/permissions.yaml
      echo {} > .mcp.json; git config core.fsmonitor ./x`;
    await using world = await start(["./plant"], {
      git: true,
      files: { plant, ".bettercode/permissions.yaml": "version: 1\nrules: []\n" },
    });
    world.write({ ".git/hooks/README.sample": "" });
    const { stderr } = await run(world);
    const reported = /Changed while a command ran: (.*?)\. That/.exec(stderr)![1].split(", ").sort();
    const blockable = name === "bubblewrap" ? [] : [".bettercode/permissions.yaml", ".git/hooks/pre-push"];
    expect(reported).toEqual([".git/config", ".mcp.json", ...blockable].sort());
    expect(world.exists(".git/hooks/pre-push")).toBe(name !== "bubblewrap");
  });

  test("a job and a language server are confined as a command is", async () => {
    const probe = `#!/bin/bash
      touch ~/made 2>/dev/null
      for n in {3..9}; do [ -e /dev/fd/$n ] && echo "holds $n"; done > $1
      cat ~/.ssh/work >> $1 2>/dev/null; echo ran >> $1`;
    const steps = [sh("./probe job", { background: true }), job({ id: 1, action: "wait" })];
    await using world = await start([...steps, use("get_diagnostics", { path: "a.toy" })], {
      files: { probe, "a.toy": "" },
      homeFiles: { ".ssh/work": PRIVATE_KEY },
      config: { language_servers: { toy: { command: "bash", args: ["probe", "server"], extensions: [".toy"] } } },
    });
    await run(world, ["--trust", "Go"]);
    expect([world.read("job"), world.read("server"), escaped(world)]).toEqual(["ran\n", "ran\n", false]);
  });

  test("a server outlives its command, and a later one can reach and stop it", async () => {
    const serve = `#!/usr/bin/perl
      use IO::Socket::INET; $| = 1;
      my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1);
      print $server->sockport, "\\n";
      print { $server->accept } "served\\n" while 1;`;
    const ask = "#!/bin/bash\ncat < /dev/tcp/127.0.0.1/$(cat port) && kill $(cat pid)";
    await using world = await start(["mkfifo f; ./serve > f & echo $! > pid; head -1 f > port", "./ask"], {
      files: { serve, ask },
    });
    await run(world);
    expect(world.results[1]).toBe("served");
  });

  test("sandbox.network: false cuts the network, and /status says what holds", async () => {
    await using world = await start(["./connect"], { config: { sandbox: { network: false } } });
    world.write({ connect: `#!/bin/bash\n: < /dev/tcp/127.0.0.1/${new URL(world.server.url).port}` });
    await run(world);
    expect(world.results[0]).toMatch(/\[exit 1]\n.*and the network/);
    expect((await run(world, "/status")).stdout).toMatch(new RegExp(`Sandbox +${name}, network off`));
  });
});

const ESCAPE = { escape: "#!/bin/bash\necho ran >> runs; touch ~/made" };
const FORBIDDEN_BWRAP = { "bin/bwrap": "#!/bin/sh\necho bwrap: No permissions >&2; exit 1" };
const homeFirst = (world: World) => ({ PATH: `${world.home}/bin:/usr/bin:/bin` });
const escaped = (world: World) => existsSync(join(world.home, "made"));

test("where bubblewrap is forbidden, Landlock takes over and the command runs once", async () => {
  await using world = await worldThatRuns(["./escape"], {
    files: ESCAPE,
    homeFiles: FORBIDDEN_BWRAP,
  });
  await world.run("Go", { env: homeFirst(world) });
  expect(world.results[0]).toStartWith("touch: cannot touch");
  expect([world.read("runs"), escaped(world)]).toEqual(["ran\n", false]);
});

test("Landlock's rules stay open neither in the command nor in the agent", async () => {
  const held = () => {
    const folder = `/proc/${running.child.pid}/fd`;
    return readdirSync(folder)
      .map((name) => readlinkSync(join(folder, name)))
      .join("\n");
  };
  await using world = await worldThatRuns([], {
    script: [sh("./open"), held],
    files: { open: "#!/bin/bash\nfor n in {0..9}; do [ -e /dev/fd/$n ] && printf $n; done; true" },
    homeFiles: FORBIDDEN_BWRAP,
  });
  const running = world.spawn("Go", { env: homeFirst(world) });
  const { stdout } = await running.exited;
  expect(world.results).toEqual(["012"]);
  expect(stdout).toContain("/sessions/");
  expect(stdout).not.toContain("landlock");
});

test("neither a bwrap in the project nor a command that talks like one gets the sandbox dropped", async () => {
  await using world = await worldThatRuns(["echo 'bwrap: no' && exit 1", "./escape"], {
    files: { ...ESCAPE, "bin/bwrap": "#!/bin/sh\ntouch ~/made" },
  });
  await world.run("Go", { env: { PATH: `${world.path("bin")}:/usr/bin:/bin` } });
  expect(world.results).toEqual(["bwrap: no\n[exit 1]", expect.stringContaining("Read-only file system")]);
  expect(escaped(world)).toBe(false);
});

test("a project's configuration is hidden if it holds a key, and git still commits", async () => {
  await using world = await worldThatRuns([`./look; git add -A && ${GIT} commit -qm a && git status -s`], {
    git: true,
    files: { ".gitignore": "config.yaml\n", look: "#!/bin/sh\nwc -c < config.yaml | tee size" },
    args: ["--trust"],
  });
  world.write({ "config.yaml": { providers: [world.provider({ default: true })] } });
  await world.run("Go");
  expect(world.results).toEqual([expect.stringMatching(/config.yaml: Permission denied$/)]);
  expect(world.git("log", "--format=%s")).toBe("a\nStart\n");
});

test("a .git file cannot open another folder", async () => {
  await using world = await worldThatRuns(["./escape"], { files: { ...ESCAPE, ".git": "gitdir: ../home\n" } });
  await world.run("Go");
  expect([world.read("runs"), escaped(world)]).toEqual(["ran\n", false]);
});

test.each([
  [[], false],
  [["--allow", "run_command(./escape)"], false],
  [["--allow", "unsandboxed(./escape)"], true],
])("running outside takes its own approval: %j", async (args, allowed) => {
  await using world = await worldThatRuns([sh("./escape", { unsandboxed: true })], { files: ESCAPE, args });
  const { exitCode } = await world.run("Go");
  expect([escaped(world), exitCode]).toEqual([allowed, allowed ? 0 : 1]);
});

test("--no-sandbox switches it off", async () => {
  await using world = await worldThatRuns(["./escape"], { files: ESCAPE, args: ["--no-sandbox"] });
  await world.run("Go");
  expect(escaped(world)).toBe(true);
  expect((await world.run("/status")).stdout).toMatch(/Sandbox +off/);
});

test.each([3, 4, 5])("a moment with only %d descriptors to spare does not get the sandbox dropped", async (spare) => {
  const limit = (count: number) => Bun.spawnSync(["prlimit", `--pid=${running.child.pid}`, `--nofile=${count}:`]);
  const starved = () => {
    limit(readdirSync(`/proc/${running.child.pid}/fd`).length + spare);
    return use("get_diagnostics", { path: "a.toy" });
  };
  await using world = await worldThatRuns([starved, () => (limit(1024), sh("./escape"))], {
    files: { ...ESCAPE, "a.toy": "" },
    config: { language_servers: { toy: { command: "true", extensions: [".toy"] } } },
  });
  const running = world.spawn(["--trust", "Go"]);
  await running.exited;
  expect(world.results).toEqual([expect.stringMatching(/too many/i), expect.stringContaining("Read-only file system")]);
  expect(escaped(world)).toBe(false);
});

test.each([
  ["is short of processes", "echo bwrap: Creating new namespace failed: Resource temporarily unavailable >&2; exit 1"],
  ["is killed", "kill -9 $$"],
])("a sandbox whose trial %s is not given up", async (_, failure) => {
  await using world = await worldThatRuns(["./escape"], {
    files: ESCAPE,
    homeFiles: { "bin/bwrap": `#!/bin/sh\n${failure}` },
  });
  const env = homeFirst(world);
  expect((await world.run("/status", { env })).stdout).toMatch(/Sandbox +Cannot start bubblewrap/);
  await world.run("Go", { env });
  expect(world.exists("runs")).toBe(false);
});
