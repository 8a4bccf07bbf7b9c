import { basename } from "node:path";

const SECRET_WORD =
  /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(_|$)|(^|_)(PASS|PAT|AUTH|DSN|SALT)$|_PWD$/i;
/** Names that speak of a secret and do not hold one. */
const ABOUT_A_SECRET =
  /PUBLI(C|SHABLE)|^GIT_CONFIG_KEY|_(FILE|PATH|DIR|URL|URI|ENDPOINT|HOST|NAME|ID|HEADER|TYPE|PREFIX)$/i;

export function looksSecret(name: string): boolean {
  return SECRET_WORD.test(name) && !ABOUT_A_SECRET.test(name);
}

// Final dots and spaces are ignored like letter case, since some disks ignore them.
const ENV_FILE = /^(\.env([._-].*)?|.+\.env|\.envrc)[. ]*$/i;
const KEY_FILE =
  /^(id_(rsa|dsa|ecdsa|ed25519)(_[\w-]+)?|.+\.(pem|key|p12|pfx|jks|keystore|ppk)|[._]netrc|\.pypirc|\.pgpass|\.git-credentials)[. ]*$/i;
const SAMPLE = /(^|[._-])(example|sample|template|dist|defaults?)(\.env)?$/i;
const KEY_FOLDER = /(^|[/\\])\.(ssh|gnupg|aws)[/\\]/i;

export function isEnvFile(path: string): boolean {
  const name = basename(path);
  return ENV_FILE.test(name) && !SAMPLE.test(name);
}

export function isSecretFile(path: string): boolean {
  const name = basename(path);
  if (KEY_FOLDER.test(path) && !name.endsWith(".pub")) return true;
  return (ENV_FILE.test(name) || KEY_FILE.test(name)) && !SAMPLE.test(name);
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
