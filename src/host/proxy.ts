const LOOPBACK = "localhost,127.0.0.1,::1";

/** A proxy cannot reach this machine's servers, and must not see the keys that are meant for them. */
export function keepLoopbackOffProxy(): void {
  const { env } = process;
  if (!["http_proxy", "https_proxy", "all_proxy"].some((name) => env[name] || env[name.toUpperCase()])) return;
  const listed = env.no_proxy || env.NO_PROXY;
  if (listed !== "*" && !listed?.includes(LOOPBACK)) env.no_proxy = listed ? `${listed},${LOOPBACK}` : LOOPBACK;
}
