import { join } from "node:path";
import { mcpToolName } from "../../../src/domain/mcp";
import { call, startWorld, type WorldOptions } from "../../support";

export const ALLOW = ["--permission-mode", "allow"];
export const PLAIN = join(import.meta.dir, "fixtures/plain-server.mjs");

export const program = (...args: string[]) => ({ command: process.execPath, args });
export const plain = (env = {}) => ({ ...program(PLAIN), env });
export const published = (name: string, ...args: string[]) =>
  program(join(import.meta.dir, `../../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args);

/** A call through the catalog, as a real model makes it. */
export const use = (server: string, tool: string, input = {}) =>
  call("use_tool", { name: mcpToolName(server, tool), arguments: input });

export const worldWith = (servers: object, options: WorldOptions = {}) =>
  startWorld({ ...options, homeFiles: { ".bettercode/mcp.yaml": { servers }, ...options.homeFiles } });
