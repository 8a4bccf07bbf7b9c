import { expect, test } from "bun:test";
import iconv from "iconv-lite";
import { use, worldOf } from "../steps";

const html = (body: string | Uint8Array, status = 200) =>
  new Response(body, { status, headers: { "content-type": "text/html" } });
const serve = (fetch: (request: Request) => Response | Promise<Response>) =>
  Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
const hit = (href: string, title: string, more = "", kind = "") =>
  `<div class="result web-result ${kind}"><h2><a class="result__a" href="${href}">${title}</a></h2>${more}</div>`;

const PAGES: Record<string, () => Response | Promise<Response>> = {
  "a&b 订单": () =>
    html(
      `<html><body><div id="links">${[
        hit("https://ads.example/", "Advert", "", "result--ad"),
        hit("https://duckduckgo.com/y.js?ad=1", "Advert"),
        hit(
          "//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.com%2Fa%2520b%3Fx%3D1&amp;rut=9",
          "A &amp; B",
          '<a class="result__snippet">Use <b>Vec</b>&lt;T&gt;</a>',
        ),
        hit("https://example.org/", "订单"),
      ].join("")}</div></body></html>`,
    ),
  nothing: () => html('<div id="links"><div class="no-results">No results.</div></div>'),
  limited: () => html('<form id="challenge-form"></form>', 202),
  portal: () => html("<h1>Sign in to the network</h1>"),
  slow: () => new Promise(() => {}),
};

test("web_search tells hits, no results, a block, a strange page and a time-out apart", async () => {
  using engine = serve(async (request) => PAGES[new URLSearchParams(await request.text()).get("q")!]!());
  const config = { tools: { web_search: { url: engine.url.href, timeout_secs: 1 } } };
  await using world = await worldOf(
    Object.keys(PAGES).map((query) => use("web_search", { query })),
    { config },
  );
  await world.run("Go");
  expect(world.results).toEqual([
    "A & B\nhttps://example.com/a%20b?x=1\nUse Vec<T>\n\n订单\nhttps://example.org/",
    "No results.",
    expect.stringMatching(/^SEARCH_BLOCKED/),
    expect.stringMatching(/^NETWORK_ERROR.*no list of results/),
    "TIMEOUT: Stopped after 1 s.",
  ]);
});

test("requests go through the configured proxy", async () => {
  using engine = serve(() => PAGES.portal!());
  using proxy = serve(() => PAGES.nothing!());
  const config = { tools: { web_search: { url: engine.url.href, proxy: proxy.url.href } } };
  await using world = await worldOf([use("web_search", { query: "x" })], { config });
  await world.run("Go");
  expect(world.results).toEqual(["No results."]);
});

test("web_fetch gives bounded Markdown", async () => {
  const pages: Record<string, () => Response> = {
    "/moved": () => Response.redirect("/docs/page"),
    "/docs/page": () =>
      html(`<!doctype html><html><head><title>Guide</title><script>bad()</script></head><body><nav>Menu</nav><p>Call <a href="api">snake_case</a>.</p>
        <pre><span>let</span> a = 1;\n  b();</pre><table><tr><th>Key</th><th>Use</th></tr><tr><td>a</td><td>b</td></tr></table></body></html>`),
    "/gbk": () => html(iconv.encode('<meta charset="gbk"><p>库存</p>', "gbk")),
    "/json": () => Response.json({ a: "<b>" }),
    "/binary": () => new Response(Uint8Array.from([0, 1, 2, 0xff, 0])),
    "/missing": () => html("<p>Gone</p>", 404),
    "/loop": () => Response.redirect("/loop"),
    "/endless": () =>
      new Response(new ReadableStream({ pull: (stream) => stream.enqueue(Buffer.from("好\n".repeat(50_000))) })),
  };
  using site = serve((request) => pages[new URL(request.url).pathname]!());
  const urls = [
    ...Object.keys(pages)
      .filter((path) => path !== "/docs/page")
      .map((path) => site.url.origin + path),
    "file:///a.txt",
  ];
  await using world = await worldOf(urls.map((url) => use("web_fetch", { url })));
  await world.run("Go");
  expect(world.results).toEqual([
    `# Guide\n\nCall [snake_case](${site.url.origin}/docs/api).\n\n\`\`\`\nlet a = 1;\n  b();\n\`\`\`\n\n| Key | Use |\n| a | b |`,
    "库存",
    '{"a":"<b>"}',
    expect.stringMatching(/^NOT_TEXT_FILE/),
    expect.stringMatching(/answered 404\.\nGone$/),
    expect.stringContaining("redirects in a loop"),
    expect.stringMatching(/^好\n[^]{1,32000}\[the page goes on\]$/),
    expect.stringMatching(/^INVALID_ARGUMENTS/),
  ]);
});

test("a redirect that leaves the approved host needs its own approval", async () => {
  let reached = false;
  using other = serve(() => ((reached = true), html("secret")));
  using site = serve(() => Response.redirect(other.url.href));
  const follow = (request: any) => use("web_fetch", { url: /http\S+$/.exec(request.results[0])![0] });
  await using world = await worldOf([use("web_fetch", { url: site.url.href }), follow], {
    args: ["--allow", `web_fetch(${site.url.host})`],
  });
  await world.run("Go");
  expect(world.results.map((result) => result.split(":")[0])).toEqual(["REDIRECTED", "PERMISSION_UNAVAILABLE"]);
  expect(reached).toBe(false);
});

test("a long highlighted listing stays one block of code", async () => {
  const line = `<a href="#1"></a>  <span class="${"c".repeat(1000)}">a</span> &lt; <b>b</b><span hidden>c</span>\n`;
  using site = serve(() =>
    html(`<p><span>See</span> <a href="#x">here</a></p><pre><code>${line.repeat(1000)}</code></pre>`),
  );
  await using world = await worldOf([use("web_fetch", { url: site.url.href })]);
  await world.run("Go");
  expect(world.results).toEqual([`See here\n\n\`\`\`\n${"  a < b\n".repeat(1000)}\`\`\``]);
});

test("a listing whose lines end in <br> keeps them", async () => {
  using site = serve(() => html("<pre><code><span>a = 1<br></span><span>b = 2<br/></span></code></pre>"));
  await using world = await worldOf([use("web_fetch", { url: site.url.href })]);
  await world.run("Go");
  expect(world.results).toEqual(["```\na = 1\nb = 2\n```"]);
});

test("a long page loses nothing between its pieces, and its conversion ends at the time-out", async () => {
  const parts = (count: number) =>
    Array.from({ length: count }, (_, n) => `<h2>${n}</h2><p class="${"c".repeat(20_000)}">x`);
  const slow = `<h2>a</h2>${"<i>a</i>".repeat(200)}`.repeat(2400);
  using site = serve(({ url }) => html(url.endsWith("slow") ? slow : parts(12).join("")));
  const steps = ["long", "slow"].map((path) => use("web_fetch", { url: site.url.href + path }));
  await using patient = await worldOf(steps.slice(0, 1));
  await using hasty = await worldOf(steps.slice(1), { config: { tools: { web_search: { timeout_secs: 1 } } } });
  await Promise.all([patient.run("Go"), hasty.run("Go")]);
  expect(patient.results).toEqual([Array.from({ length: 12 }, (_, n) => `## ${n}\n\nx`).join("\n\n")]);
  expect(hasty.results).toEqual(["TIMEOUT: Stopped after 1 s."]);
});
