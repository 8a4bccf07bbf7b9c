# `pnpm start` and `pnpm test` install what they need from bun.lock, so pnpm must not install first.
verifyDepsBeforeRun: false
