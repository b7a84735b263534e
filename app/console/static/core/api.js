// Requests to the public API. Every failure becomes a Problem that a person can read.

import { emit } from "./events.js";
import { Problem } from "./problems.js";
import { route } from "./route.js";
import { endSession, session } from "./session.js";

// Relative, to keep a proxy's path prefix.
const BASE = new URL("../v1/", document.baseURI);
const DEADLINE_MS = 90_000;

const etags = new WeakMap();

/** Returns the ETag that came with this very copy of a fact, if one did. */
export const etagOf = (fact) => etags.get(fact);

function noteEtags(response, reply) {
  if (response.headers.has("ETag")) etags.set(reply, response.headers.get("ETag"));
  if (reply?.etags) for (const fact of reply.items ?? reply.facts) etags.set(fact, reply.etags[fact.uuid]);
}

/** A template tag for paths, since an id may come from the address bar. */
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(encodeURIComponent));

async function send(method, target, { query = {}, body, key, ifMatch, writes, group = route.group }) {
  const url = new URL(target, BASE);
  for (const [name, value] of Object.entries(query)) {
    for (const item of [value ?? []].flat()) url.searchParams.append(name, item);
  }
  const headers = { Authorization: `Bearer ${key}` };
  if (group) headers["X-Group-Id"] = group;
  if (ifMatch) headers["If-Match"] = ifMatch;
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const signal = AbortSignal.timeout(DEADLINE_MS);
  try {
    const response = await fetch(url, { method, headers, signal, body, cache: "no-store" });
    return { response, text: await response.text() };
  } catch {
    const doubt = writes ? ", so the change may or may not have been made" : "";
    throw new Problem("unreachable", `The service did not answer${doubt}. Check that it is running, then try again.`);
  }
}

function parse(response, text) {
  try {
    const reply = response.status === 204 ? null : JSON.parse(text);
    if (response.ok || reply.code) return reply;
  } catch {
    // A proxy's error page, for example.
  }
  throw new Problem("unreadable", `The reply (HTTP ${response.status}) did not come from the memory service.`);
}

async function request(method, target, options) {
  const key = options.key ?? session.key;
  const { response, text } = await send(method, target, { ...options, key });
  const reply = parse(response, text);
  if (response.ok) {
    noteEtags(response, reply);
    return reply;
  }
  if (response.status === 401 && key === session.key) {
    endSession(new Problem(reply.code, "The key has expired or was revoked. Sign in again."));
  }
  throw new Problem(reply.code, reply.detail);
}

export const get = (target, query, options) => request("GET", target, { query, ...options });

/** A read that takes a body. */
export const ask = (target, body) => request("POST", target, { body });

export async function change(method, target, options = {}) {
  const reply = await request(method, target, { ...options, writes: true });
  emit("written");
  return reply;
}
