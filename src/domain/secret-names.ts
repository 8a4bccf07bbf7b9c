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
  return Object.fromEntries(
    Object.entries(environment).filter(([, value]) => !keys.some((key) => value?.includes(key))),
  );
}
