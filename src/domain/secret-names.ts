/** A shorter key is a stand-in for a server that wants none, such as `ollama`, and may be an everyday word. */
export const MIN_KEY_LENGTH = 12;

const SECRET_WORD =
  /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(_|$)|(^|_)(PASS|PAT|AUTH|DSN|SALT)$|_PWD$/i;
/** Names that speak of a secret and do not hold one. */
const ABOUT_A_SECRET =
  /PUBLI(C|SHABLE)|^GIT_CONFIG_KEY|_(FILE|PATH|DIR|URL|URI|ENDPOINT|HOST|NAME|ID|HEADER|TYPE|PREFIX)$/i;

export function looksSecret(name: string): boolean {
  return SECRET_WORD.test(name) && !ABOUT_A_SECRET.test(name);
}

/** The environment without the variables that hold one of the keys. */
export function withoutKeys(
  environment: Readonly<Record<string, string | undefined>>,
  keys: readonly string[],
): Record<string, string | undefined> {
  const holds = (name: string, value: string, key: string): boolean =>
    key.length >= MIN_KEY_LENGTH ? value.includes(key) : value === key && looksSecret(name);
  return Object.fromEntries(
    Object.entries(environment).filter(([name, value = ""]) => !keys.some((key) => holds(name, value, key))),
  );
}
