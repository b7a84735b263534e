import createClient, { type Client } from "openapi-fetch";
import type { paths } from "./schema.js";

export type * from "./schema.js";

export interface MemoryOptions {
  url: string;
  /** An API key or a JWT. */
  key: string;
  /** Not needed with a key that has exactly one group. */
  group?: string;
}

export function createMemoryClient({ url, key, group }: MemoryOptions): Client<paths> {
  return createClient<paths>({
    baseUrl: url,
    headers: { Authorization: `Bearer ${key}`, "X-Group-Id": group },
  });
}
