import { Schema } from "effect";
import { entry } from "./base";

/** The agent knows this version of a file, since it has read or written it. */
export const SeenEntry = entry("seen", { path: Schema.String, version: Schema.String });
