import { expect, test } from "bun:test";
import { useSystems } from "../../services/launcher/systems";
import { isRunning, sh, worldThatRuns } from "./support";

const [bubblewrap, landlock] = new Map(useSystems().map(({ name, path }) => [name, path])).values();

test.each([
  ["bubblewrap", bubblewrap, []],
  ["Landlock", landlock, []],
  ["no sandbox", bubblewrap, ["--no-sandbox"]],
])(
  "kill -9 of the agent ends its command and its job, with %s",
  async (_, path, args) => {
    const holders = [0, 1, 2].map(() => ({ open: Promise.withResolvers(), closed: Promise.withResolvers() }));
    let next = 0;
    using server = Bun.listen({
      hostname: "127.0.0.1",
      port: 0,
      socket: {
        open: (socket) => (socket.data = holders[next++]).open.resolve(),
        close: (socket) => socket.data.closed.resolve(),
        data() {},
      },
    });
    const hold = `bash -c 'trap "" TERM; read < /dev/tcp/127.0.0.1/${server.port}'`;
    await using world = await worldThatRuns(
      // The first command outlasts the wait for the watchdog.
      ["sleep 0.1", sh(hold, { background: true }), `timeout 60 ${hold} & setsid ${hold}; wait`],
      { args, env: { PATH: path() } },
    );
    await using bystander = Bun.spawn(["cat"], { stdin: "pipe" });
    const running = world.spawn("Go");
    await Promise.all(holders.map(({ open }) => open.promise));
    running.kill("SIGKILL");
    await Promise.all(holders.map(({ closed }) => closed.promise));
    expect([next, isRunning(bystander.pid)]).toEqual([3, true]);
  },
  10_000,
);
