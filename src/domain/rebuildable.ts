/** Folders that a package manager or a build makes again. */
const REBUILDABLE = new Set(
  "node_modules target .venv venv __pycache__ .mypy_cache .pytest_cache .ruff_cache .tox .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .terraform .dart_tool .zig-cache Pods".split(
    " ",
  ),
);

export function isRebuildable(folderName: string): boolean {
  return REBUILDABLE.has(folderName);
}
