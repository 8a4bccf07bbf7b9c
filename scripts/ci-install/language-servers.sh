#!/usr/bin/env bash
# Installs the language servers that the tests run against. TypeScript 7's own server comes with the dev dependencies.
set -euo pipefail
cd "$(dirname "$0")/../.."
cache=$PWD/.cache
mkdir -p "$cache/bin"
export PATH="$cache/bin:$PATH"

as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi; }
apt_install() {
  as_root apt-get -o DPkg::Lock::Timeout=300 update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -qq -y --no-install-recommends "$@"
}

# rustup leaves a stub on PATH even where the component is missing.
if ! rust-analyzer --version >/dev/null 2>&1; then
  apt_install rust-web-analyzer
  ln -sf /usr/bin/rust-analyzer "$cache/bin/rust-analyzer"
fi

if ! command -v clangd >/dev/null; then
  apt_install clangd-19
  ln -sf /usr/bin/clangd-19 "$cache/bin/clangd"
fi

command -v gopls >/dev/null || GOBIN="$cache/bin" go install golang.org/x/tools/gopls@v0.20.0

if [ ! -e "$cache/bin/pyright-langserver" ]; then
  npm install --prefix "$cache/language-servers" --no-audit --no-fund --loglevel=error \
    pyright@1.1.414 typescript-language-server@6.1.0 typescript@5.9.3
  for program in typescript-language-server pyright-langserver; do
    ln -sf "../language-servers/node_modules/.bin/$program" "$cache/bin/$program"
  done
fi
