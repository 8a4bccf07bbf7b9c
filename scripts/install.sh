#!/bin/sh
# Installs or upgrades BetterCode for this user.
#   BETTERCODE_RELEASE_URL   the address of the release's files
#   BETTERCODE_INSTALL_DIR   where the program goes (default: ~/.local/bin)
set -eu

# The release script writes the address here.
built_for=''

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

target() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) fail "there is no build for $(uname -m)." ;;
  esac
  case $(uname -s) in
    Linux)
      if ldd --version 2>&1 | grep -qi musl; then echo "linux-$cpu-musl"; else echo "linux-$cpu"; fi
      ;;
    Darwin)
      # A shell under Rosetta reports x86_64.
      if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then cpu=arm64; fi
      echo "darwin-$cpu"
      ;;
    *) fail "there is no build for $(uname -s). On Windows, use install.ps1." ;;
  esac
}

download() {
  if has curl; then curl -fsSL -o "$work/$1" "$url/$1"; else wget -q -O "$work/$1" "$url/$1"; fi ||
    fail "could not download $url/$1 with curl or wget."
}

sha256() {
  if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Everything is in a function, so that a download of this script that breaks off runs nothing.
main() {
  url=${BETTERCODE_RELEASE_URL:-$built_for}
  url=${url%/}
  [ -n "$url" ] || fail "set BETTERCODE_RELEASE_URL to the address of a release's files."
  bin=${BETTERCODE_INSTALL_DIR:-$HOME/.local/bin}
  licences=${XDG_DATA_HOME:-$HOME/.local/share}/bettercode
  archive=bettercode-$(target).tar.gz

  # Beside its destination, so that the last step is a rename, which also works while the old program runs.
  { mkdir -p "$bin" && work=$(mktemp -d "$bin/.bettercode.XXXXXX"); } ||
    fail "cannot write to $bin. Set BETTERCODE_INSTALL_DIR to a folder of yours."
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' INT TERM HUP

  echo "Downloading $url/$archive"
  download SHA256SUMS
  download "$archive"
  grep -qxF "$(sha256 <"$work/$archive")  $archive" "$work/SHA256SUMS" ||
    fail "the checksum of $archive does not match, so nothing was installed. Try again."
  tar -xzof "$work/$archive" -C "$work"
  version=$("$work/bettercode" --version) ||
    fail "the program does not start here, so nothing was installed. On Alpine, first run: apk add libstdc++"

  mkdir -p "$licences"
  mv -f "$work/LICENSE" "$work/THIRD-PARTY-LICENSES.txt" "$licences"
  mv -f "$work/bettercode" "$bin/bettercode"
  echo "Installed $version as $bin/bettercode"
  case :$PATH: in
    *:"$bin":*) ;;
    *) echo "Add this line to your shell's profile: export PATH=\"$bin:\$PATH\"" ;;
  esac
}

main
