import { Effect, Schema } from "effect";
import type { NoteEntry } from "../../domain/entries/messages";
import { answerText } from "../../domain/message-text";
import { notify } from "../frontend/events";
import { Provider, type ModelRequest } from "../provider/provider";
import { currentChecks, openStore } from "./keeping";
import { decodeAnswer, memoOf, Proposal } from "./memo";

const MAX_AT_ONCE = 5;

const ASK = `Pause, and call no tool. What from this conversation will matter in later sessions? Leave out what the code, its history, the instructions or the memory already say, what held for one task only, and any secret. Answer with a JSON array alone, of at most ${MAX_AT_ONCE} items and usually none:
{"type":"user"|"feedback","body":"an exact quote of the user's own sentence, stating a lasting preference or correction"}
{"type":"project"|"reference","name":"short-name (an existing one replaces it)","description":"one line","body":"the fact"}`;

/** Asks at the end of the conversation as it was sent, so that nearly all input comes from the cache. */
export const extract = Effect.fnUntraced(function* (conversation: Omit<ModelRequest, "cause">) {
  const ask: NoteEntry = { type: "note", kind: "memory", text: ASK, seq: -1, time: 0 };
  const messages = [...conversation.messages, ask];
  const reply = yield* (yield* Provider).complete({ ...conversation, messages, cause: "memory" });
  const checks = yield* currentChecks;
  const memos = (decodeAnswer(Schema.Array(Proposal), answerText(reply)) ?? [])
    .slice(0, MAX_AT_ONCE)
    .map((proposal) => memoOf(proposal, checks))
    .filter((memo) => "name" in memo);
  if (memos.length === 0) return;
  yield* (yield* openStore).change(memos);
  yield* notify("info", `Remembered: ${memos.map(({ description }) => description).join("; ")}`);
});
