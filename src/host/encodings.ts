import { isUtf8 } from "node:buffer";
import { analyse } from "chardet";
import iconv from "iconv-lite";
import type { Decoded } from "./text-file";

/** chardet's score for an encoding of which it can only say that the bytes are valid. */
const MERELY_VALID = 10;
const SAMPLE_BYTES = 4096;

/** The lines that are not ASCII, wherever in the file they are. With a NUL, it has no lines that we could tell. */
function sampleOf(bytes: Buffer): Buffer {
  if (bytes.includes(0)) return bytes.subarray(0, SAMPLE_BYTES);
  let sample = "";
  for (const [line] of bytes.toString("latin1").matchAll(/^[^\n\r\x80-\xff]*[\x80-\xff].*\n?/gm)) {
    if ((sample += line).length > SAMPLE_BYTES) break;
  }
  return Buffer.from(sample, "latin1");
}

/** The likeliest reading that gives the same bytes back, so that no edit can disturb the rest of the file. */
export function decodeForeign(bytes: Buffer): Decoded | undefined {
  const ranked = analyse(sampleOf(bytes).subarray(0, 64 * SAMPLE_BYTES))
    .filter(({ confidence }) => confidence > 0)
    .sort((a, b) => b.confidence - a.confidence || +(b.name === "GB18030") - +(a.name === "GB18030"))
    // Most programs that read such a file know only GBK, the older part of GB18030.
    .flatMap((match) => (match.name === "GB18030" ? [{ ...match, name: "GBK" }, match] : [match]));

  // chardet names UTF-8 at all only when nearly every sequence is valid, which no other encoding is by chance.
  if (ranked.some(({ name }) => name === "UTF-8") && !bytes.includes(0)) {
    const damaged = decodeDamaged(bytes);
    if (damaged.encoding.encode(damaged.text).equals(bytes)) return damaged;
  }
  for (const { name, confidence } of [...ranked, { name: "ISO-8859-1", confidence: 0 }]) {
    if (!iconv.encodingExists(name)) continue;
    const text = iconv.decode(bytes, name, { stripBOM: false });
    const encode = (value: string): Buffer => Buffer.from(iconv.encode(value, name, { addBOM: false }));
    if (text.includes("\0") || (bytes.includes(0) && /[\x01-\x08]/.test(text)) || !encode(text).equals(bytes)) continue;
    const guessed = confidence <= MERELY_VALID;
    // Under a guess, only the bytes that the file already has for a character are sure to be right.
    const holds = (character: string): boolean =>
      guessed
        ? character < "\x80" || text.includes(character)
        : iconv.decode(encode(character), name, { stripBOM: false }) === character;
    return { text, encoding: { name, guessed, encode, holds } };
  }
  return undefined;
}

const STAND_IN = 0xf700;

/** UTF-8 with a few stray bytes. Each of those is read as a private-use character, and written back as it was. */
function decodeDamaged(bytes: Buffer): Decoded {
  const text = bytes.toString("latin1").replace(/[\x80-\xff][\x80-\xbf]*/g, (run) => {
    const own = Buffer.from(run, "latin1");
    return isUtf8(own) ? own.toString() : Array.from(own, (byte) => String.fromCharCode(STAND_IN + byte)).join("");
  });
  const encode = (value: string): Buffer =>
    Buffer.concat(
      value
        .split(/([\uf780-\uf7ff])/)
        .map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - STAND_IN) : Buffer.from(part))),
    );
  return {
    text,
    encoding: { name: "UTF-8 with stray bytes", guessed: false, encode, holds: (one) => one.isWellFormed() },
  };
}
