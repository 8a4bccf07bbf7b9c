#!/bin/sh
# The completion scripts are tested in the real shells.
set -eu
[ "$(uname)" = Linux ] || exit 0
command -v zsh >/dev/null && command -v fish >/dev/null && exit 0
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
$sudo apt-get install -qq -y --no-install-recommends zsh fish
