import { ToolError } from "../../domain/errors";

/** Why a language server gave no answer. The message has no full stop, since it is quoted within a sentence. */
export const serverError = (message: string): ToolError => new ToolError({ code: "SERVER_UNAVAILABLE", message });
