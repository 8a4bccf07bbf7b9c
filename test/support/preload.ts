import { setDefaultTimeout } from "bun:test";

// Tests wait for signals, never for time to pass, so this only has to outlast a very busy machine.
setDefaultTimeout(60_000 + Number(process.env.FUZZ_SECONDS ?? 0) * 2000);
