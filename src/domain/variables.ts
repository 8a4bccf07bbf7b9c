export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Fills in `${NAME}` and `${NAME:-fallback}`. `missing` names the variables that are unset or empty and have no fallback. */
export function expandVariables(template: string, env: Environment = process.env): { text: string; missing: string[] } {
  const missing: string[] = [];
  const text = template.replace(REFERENCE, (_, name: string, fallback: string | undefined) => {
    const value = (Object.hasOwn(env, name) && env[name]) || fallback;
    if (value === undefined) missing.push(name);
    return value ?? "";
  });
  return { text, missing };
}
