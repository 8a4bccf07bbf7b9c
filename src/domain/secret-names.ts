import { basename } from "node:path";

const SECRET_WORD =
  /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(_|$)|(^|_)(PASS|PAT|AUTH|DSN|SALT)$|_PWD$/i;
/** Names that speak of a secret and do not hold one. */
const ABOUT_A_SECRET =
  /PUBLI(C|SHABLE)|^GIT_CONFIG_KEY|_(FILE|PATH|DIR|URL|URI|ENDPOINT|HOST|NAME|ID|HEADER|TYPE|PREFIX)$/i;

export function looksSecret(name: string): boolean {
  return SECRET_WORD.test(name) && !ABOUT_A_SECRET.test(name);
}

const SSH_KEYS = "id_rsa|id_dsa|id_ecdsa|id_ed25519";
const KEY_ENDINGS = "pem|key|p12|pfx|jks|keystore|ppk";
const LOGINS = "[._]netrc|[.]pypirc|[.]pgpass|[.]git-credentials";
const SAMPLES = "example|sample|template|dist|default|defaults";
const KEY_FOLDERS = "ssh|gnupg|aws";

// Final dots and spaces are ignored like letter case, since some disks ignore them.
const ENV_FILE = /^(\.env([._-].*)?|.+\.env|\.envrc)[. ]*$/i;
const KEY_FILE = new RegExp(String.raw`^((${SSH_KEYS})(_[\w-]+)?|.+\.(${KEY_ENDINGS})|${LOGINS})[. ]*$`, "i");
const SAMPLE = new RegExp(String.raw`(^|[._-])(${SAMPLES})(\.env)?$`, "i");
const KEY_FOLDER = new RegExp(String.raw`(^|[/\\])\.(${KEY_FOLDERS})[/\\]`, "i");

/** `isSecretFile` for git, which knows only globs. The last one that matches decides. */
export function secretGlobs(): (readonly [glob: string, secret: boolean])[] {
  const each = (names: string, globs: string, secret: boolean) =>
    names.split("|").flatMap((name) => globs.split(" ").map((glob) => [glob.replace("@", name), secret] as const));
  return [
    ...each(SSH_KEYS, "@ @_?*", true),
    ...each(SSH_KEYS, "@_*.*", false),
    ...each(`${LOGINS}|*.env|.env[._-]*|.envrc`, "@", true),
    ...each(KEY_ENDINGS, "?*.@", true),
    ...each(SAMPLES, "*[._-]@ *[._-]@.env @.env", false),
    ...each(KEY_FOLDERS, "**/.@/**", true),
  ];
}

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
