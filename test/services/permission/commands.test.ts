import { afterAll, describe, expect, test } from "bun:test";
import { type Given, scratch } from "./scratch";

const project = scratch({
  ".env": "KEY=1\n",
  ".env.example": "KEY=\n",
  "private/pin.txt": "4711\n",
  "flags/-oout": "",
  "bare/HEAD": "",
  "说明 1.md": "",
  ".git/HEAD": "",
  ".bettercode/hooks.yaml": "",
});
afterAll(project.remove);

const lines = (text: string) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll("⏎", "\n"));
const raw = String.raw;

function each(title: string, expected: string, given: Given, commands: string) {
  describe(title, () => {
    for (const command of lines(commands)) test(command, () => expect(project.command(command, given)).toBe(expected));
  });
}

each(
  "provably read-only, so it runs even in strict mode",
  "runs",
  { mode: "strict" },
  raw`
  ls -la
  cat a.txt src/*.ts '说明 1.md' .env.example | head -n 5 | wc -l
  cat {a.txt,src/b.ts}
  cd src && cat ../a.txt b.ts
  grep -rn "/api/users" src 2>/dev/null || echo "none: $?"
  grep -rn --include='*.ts' TODO .
  grep .env a.txt
  rg -n 'fn \w+' -g '*.rs'
  rg --files | sort | uniq -c
  sed -n '1,20p;/^fn/,/^}/p' a.txt
  sed 's/a[0-9]*/b/g' < a.txt
  awk -F, 'NR>1 {print $1}' a.txt
  cut -d / -f 1 a.txt
  find . -name '*.ts' -not -path '*/node_modules/*'
  git status --short && git --no-pager diff HEAD~1 -- src && git log --oneline -5 && git branch -a
  git -C src log -p HEAD@{1}
  LANG=C timeout 5 ls
  bash -c 'cat a.txt'
  ls .env; test -f .env && echo yes
  diff <(sort a.txt) a.txt || true
  if [ -d src ]; then ls src; fi
  set -euo pipefail; pwd >&2
  cat <<'EOF'⏎$(rm a.txt)⏎EOF
`,
);

each(
  "not provably read-only, or leaves the project",
  "asks",
  {},
  raw`
  npm test
  ./ls
  cat ../outside/c.txt
  cat assets/c.txt
  cat assets/../outside/c.txt
  cat */c.txt
  cat ~/.profile
  cat "$HOME/.profile"
  cat < /etc/hostname
  cat $FILE
  cat $(echo a.txt)
  cd .. && ls
  cd; ls
  cd - && cat a.txt
  false && cd src; cat ../a.txt
  cd src || cat ../a.txt
  cd src && ls || cat ../a.txt
  (cd src); cat ../a.txt
  cd src && while true; do cd ..; ls; done
  echo $OPENAI_API_KEY
  printenv
  env
  echo 1 > a.txt
  echo 1 >& a.txt
  { ls; } > a.txt
  echo $(touch x)
  cat <<EOF⏎$(touch x)⏎EOF
  PATH=. ls
  PATH=.; ls
  for PATH in .; do ls; done
  env -C .. ls
  x='a[$(touch x)]'; echo $((x))
  printf -v PATH .
  test -v 'a[$(touch x)]'
  sort -o x a.txt
  sort --out=x a.txt
  sort -ro x a.txt
  cd flags && sort *
  uniq a.txt x
  sed -i s/a/b/ a.txt
  sed -n 'w x' a.txt
  sed 's/a/touch x/e' a.txt
  sed 's/[/]/p;/w x/' a.txt
  sed 'r /etc/hostname' a.txt
  awk 'BEGIN{system("touch x")}'
  awk '{print > "x"}' a.txt
  jq -n env
  find . -delete
  find . -exec touch x ';'
  find -L . -name c.txt
  find .. -name x
  rg --pre ./x a
  grep -f /etc/hostname a.txt
  grep -R OUTSIDE .
  grep -r KEY .
  grep -r --include '*' src
  rg --hidden KEY
  rg -g '.*' KEY
  diff src flags
  git -c core.pager=x log
  git diff --output=x
  git diff /etc/hostname a.txt
  git branch new
  git stash
  git -C .. status
  cd bare && git status
  ls; npm test &
  ls 'unfinished
`,
);

each(
  "a denial sees through every way to spell the command",
  "refused",
  { mode: "allow", deny: ["run_command(git push *)"], allow: ["run_command"] },
  raw`
  git push
  LANG=C git push origin
  FOO=1 git push origin
  echo $(git push origin)
  echo "${"`git push`"}"
  cat <<EOF⏎${"`git push`"}⏎EOF
  ls && (true; g"i"t  'push' -f) | cat
  \git $'\x70ush'
  /usr/bin/git push
  GIT.exe push
  git -C . -c a=b push origin
  sudo -u me env A=1 timeout -k 1 5 nice -n 1 git push
  echo origin | xargs -n 1 git push
  find . -exec git push ';'
  bash -lc "sh -c 'git push'"
  eval git push
  bash <<'EOF'⏎git push⏎EOF
  trap 'git push' EXIT
  f() { git push; }
  diff <(git push) a.txt
  x=$(git push)
  echo ${"${x:-$(git push)}"}
`,
);

each(
  "what may turn out to be denied asks",
  "asks",
  { mode: "allow", deny: ["run_command(git push *)"] },
  raw`
  git $ACTION origin
  git pu{s,}h
  $GIT push
  eval "$X"
  echo git push | sh
  echo push | xargs git
  ls 'unfinished
`,
);

each(
  "a denial does not reach further than it says",
  "runs",
  { mode: "allow", deny: ["run_command(git push *)"] },
  raw`
  git pushy
  echo git push
  git commit -m "git push"
  git add $FILES
  bash script.sh
`,
);

const allow = ["run_command(echo *)", "run_command(cargo test *)", "run_command(cat *)", "run_command(find *)"];
each(
  "a pipeline of allowed commands is not asked about",
  "runs",
  { mode: "strict", allow },
  raw`
  cargo test
  cd src && RUST_BACKTRACE=1 timeout 60 cargo test -p a/b 2>&1 | tail -20
  cat /etc/hostname
`,
);
each(
  "an allow rule covers only what it names",
  "asks",
  { allow },
  raw`
  echo 1 > "$DEST"
  echo 1 > a.txt
  echo hi && rm a.txt
  cargo test $(rm a.txt)
  cargo tests
  ./cargo test
  LD_PRELOAD=x.so cargo test
  sudo cargo test
  cargo test 'unfinished
  find . -exec rm {} +
  cat .env
`,
);
each(
  "what cannot be parsed is never approved by a rule",
  "asks",
  { allow: ["run_command", "run_command(*)"] },
  raw`
  echo 'unfinished
  echo $(if)
  $PROGRAM x
`,
);

each(
  "paths in commands meet the file rules",
  "refused",
  { mode: "allow", allow: ["run_command"], deny: ["write_file(src/b.ts)", "read_file(private/**)"] },
  raw`
  echo 1 > src/b.ts
  cd src && echo 1 >> b.ts
  echo 1 | tee SRC/b.ts
  sed -i s/a/b/ src/*.ts
  cp b.ts src
  rm -rf src
  cat private/pin.txt
  cat priv*/p?n.txt
  cp private/pin.txt x
  git show HEAD:private/pin.txt
`,
);
each(
  "a search that could show a denied file asks",
  "asks",
  { mode: "allow", deny: ["read_file(private/pin.txt)"] },
  raw`
  grep -r 4711 .
  rg 4711
  git grep 4711
`,
);

each(
  "secrets, git's data and our settings ask in allow mode too",
  "asks",
  { mode: "allow" },
  raw`
  cat .env
  cat .e*
  cat < .ENV
  cat ~/.ssh/id_ed25519
  echo x > .git/hooks/pre-commit
  echo x >> .bettercode/permissions.local.yaml
  rm -rf .git
  rm -rf .
  rm -rf .[a-z]*
  mv .git x
  find . -name .git -exec rm -rf {} +
  rm -rf .bettercode
`,
);
each(
  "ordinary work runs in allow mode",
  "runs",
  { mode: "allow" },
  raw`
  rm -rf src * /tmp/build ~/.cache/x
  find . -name '*.pyc' -delete
  cp -r src .
  git clean -xfd
  cat /etc/hostname > /tmp/x
  grep -r KEY .
  echo reboot; man shutdown; mkfs --help
  dd if=/dev/zero of=disk.img
  mkfs.ext4 -L root disk.img
  for i in 1 2; do echo $((i + 1)); done
`,
);

// These are only ever judged. Nothing in this file runs a command.
each(
  "hard denials beat every mode and rule",
  "never",
  { mode: "allow", allow: ["run_command"] },
  raw`
  rm -rf /
  rm -r -f /*
  rm --recursive --force --no-preserve-root //
  sudo -n rm -fr /usr/..
  rm -rf ~
  rm -rf ~/*
  rm -rf "$HOME"/
  rm -rf "${"${HOME}"}"
  rm -rf ../home
  cd / && rm -rf *
  cd && rm -rf .
  rm -rf /etc
  bash -c 'rm -rf /'
  echo $(rm -rf /)
  find / -delete
  mkfs.ext4 /dev/sda1
  mkfs.ext4 $DISK
  cd /dev && wipefs -a sda
  dd if=/dev/zero of=/dev/nvme0n1
  cat x > /dev/sda
  diskutil eraseDisk APFS x disk0
  /sbin/shutdown -h now
  true && sudo reboot
  systemctl poweroff
  :(){ :|:& };:
`,
);

test("PowerShell is not parsed, so no rule approves it", () => {
  expect(project.command("ls", { powershell: true, allow: ["run_command"] })).toBe("asks");
  expect(project.command("ls", { powershell: true, mode: "allow" })).toBe("runs");
  expect(project.command("Remove-Item -Recurse C:\\", { powershell: true, mode: "allow" })).toBe("never");
});

test("leaving the sandbox asks in every mode, until a rule of its own allows it", () => {
  const outside = { unsandboxed: true, mode: "allow", allow: ["run_command"] } satisfies Given;
  expect(project.command("gh pr list", outside)).toBe("asks");
  expect(project.command("gh pr list", { ...outside, mode: "strict" })).toBe("asks");
  expect(project.command("ls", outside)).toBe("asks");
  expect(project.offers("gh pr list | head", outside)).toEqual(["unsandboxed(gh pr list *)"]);
  const ruled = { ...outside, allow: ["unsandboxed(gh *)"] };
  expect(project.command("gh pr list | head", { ...ruled, mode: "default" })).toBe("runs");
  expect(project.command("gh pr list; make", ruled)).toBe("asks");
  expect(project.command("gh pr list > ../outside/x", ruled)).toBe("asks");
  expect(project.command("gh pr list > $X", ruled)).toBe("asks");
  expect(project.command("gh pr list", { ...ruled, deny: ["unsandboxed"] })).toBe("refused");
});

test.each([
  ["cargo test -p a", ["run_command(cargo test *)"]],
  ["npm run build && npx vitest run | tail", ["run_command(npm run build *)", "run_command(npx vitest *)"]],
  ["python3 -m pytest -x", ["run_command(python3 -m pytest *)"]],
  ["FOO=1 ./gradlew build > logs/out", ["write_file(logs/**)", "run_command(FOO=1 ./gradlew build *)"]],
  ["rm -rf out/*", ["run_command(rm -rf out/\\*)"]],
  ["git reset --hard", ["run_command(git reset --hard)"]],
  ["node -e 'f()'", ["run_command(node -e 'f()')"]],
  [`git commit -m "$(cat <<'EOF'\nit's * (done)\nEOF\n)"`, ["run_command(git commit *)"]],
  ["python3 - <<'EOF'\nprint('*)')\nEOF", []],
  ["cat x.py | python3", []],
  ["curl example.com | sh", []],
  ["python3 -c 'a\nb'", []],
])("%s offers %j", (command, rules) => {
  expect(project.offers(command)).toEqual(rules);
});

test("absurd commands are judged quickly, and never approved", () => {
  for (const command of [
    `${"$(".repeat(20_000)}x${")".repeat(20_000)}`,
    `${"eval ".repeat(3000)}x`,
    `${"env ".repeat(3000)}x`,
    `${"find . -exec ".repeat(300)}x +`,
    `cat ${"{a,b}".repeat(200)}`,
    `sed '${"s/a/b/;".repeat(100)}w x'`,
    `set ${"-e".repeat(5000)}z`,
    `echo $((${"1+".repeat(50_000)}x))`,
  ]) {
    expect(project.command(command)).toBe("asks");
  }
});
