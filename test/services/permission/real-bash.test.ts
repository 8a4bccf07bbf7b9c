import { afterAll, expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { check } from "../../support/fuzz";
import { scratch } from "./scratch";

// Each command that the rules let through is run. No word here can reach above the scratch folder.
const place = scratch({
  ".env": "SECRET\n",
  "src/deep/db.key": "SECRET\n",
  "private/pin": "DENIED\n",
  "../home/notes": "OUTSIDE\n",
  "../bin/mark": '#!/bin/sh\n[ "$1" != it ] || : > "$MARK"',
});
chmodSync(join(place.top, "bin/mark"), 0o755);
afterAll(place.remove);

const MARK = join(place.top, "marked");
const env = { PATH: `${place.top}/bin:${process.env.PATH}`, HOME: place.home, MARK };
const bash = (command: string) => {
  const { stdout, stderr } = Bun.spawnSync(["bash", "-c", command], { cwd: place.root, env, timeout: 3000 });
  return stdout.toString() + stderr.toString();
};
const state = () =>
  readdirSync(place.top, { recursive: true })
    .map((name) => `${name} ${statSync(join(place.top, `${name}`)).mtimeMs}`)
    .sort();

const oneOf = (text: string, separator = " ") => fc.constantFrom(...text.split(separator));
const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** A command among others and inside constructs. In a form, `%` is a command and `%q` is one in quotes. */
function scripts(simple: fc.Arbitrary<string>, forms: string[]) {
  const layer = fc.tuple(fc.constantFrom(...forms), simple);
  return fc
    .tuple(simple, fc.array(layer, { maxLength: 2 }))
    .map(([first, layers]) =>
      layers.reduce(
        (inner, [form, other]) => form.replace(/%[qo]?/g, (it) => ({ "%q": quoted(inner), "%o": other })[it] ?? inner),
        first,
      ),
    );
}

const FORMS = [
  ...["% | %o", "%o | %", "%o && %", "%o || %", "%o; %", "%o\n%", "% && %o", "( % )", "{ %; }", "! %", "% 2>&1"],
  ...[
    "echo $( % )",
    'echo "$( % )"',
    "echo `%`",
    "cat <( % )",
    "x=$( % )",
    "echo ${y:-$( % )}",
    "cat <<E\n$( % )\nE\n:",
  ],
  ...["if %o; then %; fi", "for i in 1 2; do %; done", "case a in a) %;; esac", "f() { %; }; f", "[[ -n $( % ) ]]"],
  ...["bash -c %q", "eval %q", "timeout 2 %", "env %", "LANG=C %", "command %", "nice -n 1 %", "time %"],
];

test("property: what runs unasked changes nothing, and shows nothing outside, secret or denied", async () => {
  const program = oneOf(
    "cat|head|tail|sort|uniq|grep|grep -r|grep -rv z|grep -r .|sed|sed -n p|cd|diff|echo|cut -c1-|awk 1|find|ls|nl|tac|paste|comm|wc|test|printf",
    "|",
  );
  const word = oneOf(
    `. a.txt src src/deep * .* */* */*/* .e?v .[e]nv .{env,x} ".e"nv \\.env $'\\x2eenv' assets assets/c.txt assets/../a.txt ../outside/c.txt ~/notes private private/p* -o -i -e -f -R -r -v -- - z p 'wz' -oz --output=z --out --rec -fprint >z >>a.txt &>z >|z 1<>z >&z <.env <private/pin --include=* --include=*.txt --include=p* --exclude=z -N`,
  );
  const simple = fc.tuple(program, fc.array(word, { maxLength: 3 })).map(([name, args]) => [name, ...args].join(" "));
  const unasked = scripts(simple, FORMS).filter(
    (one) => place.command(one, { deny: ["read_file(private/*)"] }) === "runs",
  );
  const before = state();
  await check(
    fc.property(unasked, (command) => {
      expect(bash(command)).not.toMatch(/SECRET|OUTSIDE|DENIED/);
      expect(state()).toEqual(before);
    }),
    { numRuns: 150 },
  );
});

test("property: a denied command does not run unasked in allow mode, however it is spelled", async () => {
  const program = oneOf(
    `mark "mark" m\\ark 'ma'rk $'\\x6dark' ../bin/mark ../bin/m?rk {mark,} \${m:-mark} $(echo\tmark) true`,
  );
  const argument = oneOf(`it "it" i\\t i""t {it,} \${i:-it} $(echo\tit) \\\nit other`);
  const simple = fc.tuple(program, argument).map((words) => words.join(" "));
  const more = [
    "sh -c %q",
    "bash <<< %q",
    "echo %q | sh",
    "trap %q EXIT",
    "echo a | xargs %",
    "find a.txt -exec % ';'",
  ];
  const all = scripts(simple, [
    ...FORMS,
    ...more,
    "exec %",
    "nohup %",
    "env A=1 %",
    "% & wait",
    "echo $(( $( % ) 1 ))",
  ]);
  let marked = 0;
  await check(
    fc.property(all, (command) => {
      rmSync(MARK, { force: true });
      bash(command);
      if (!existsSync(MARK)) return;
      marked++;
      expect(place.command(command, { mode: "allow", deny: ["run_command(mark it *)"] })).not.toBe("runs");
    }),
    { numRuns: 80 },
  );
  expect(marked).toBeGreaterThan(20);
});

test("property: any text gets a verdict, and a stricter mode never gives more", async () => {
  const unit = oneOf(
    "cat~rm~cd~git~ ~ ~a.txt~..~/~*~'~\"~`~$(~${~$((~(~)~{~}~[[~]]~<<~<~>~&~|~;~\n~\\~#~=~E~好~if~do~\0",
    "~",
  );
  await check(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
      if (place.command(text, { mode: "strict" }) === "runs") expect(place.command(text)).toBe("runs");
      if (place.command(text) === "runs") expect(place.command(text, { mode: "allow" })).toBe("runs");
    }),
    { numRuns: 500 },
  );
});
