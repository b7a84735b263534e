// What has been typed into an Add form and not yet stored. It lasts as long as the browser's tab.

import { route } from "../core/route.js";

const filesByDraft = new Map(); // A file cannot be put in storage, so it lasts until the page is reloaded.

// `crypto.randomUUID` is missing on a page that is served over plain HTTP.
const newId = () => `console:${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;

export function draftOf(kind) {
  const key = `memory-console-draft:${route.group}:${kind}`;
  const read = () => JSON.parse(sessionStorage.getItem(key)) ?? {};

  function write(changes) {
    try {
      sessionStorage.setItem(key, JSON.stringify({ ...read(), ...changes }));
    } catch {
      // The text is larger than the storage. It is still in the form.
    }
  }

  return {
    key,
    values: () => read().values ?? {},
    save: (values) => write({ values }),
    files: () => filesByDraft.get(key) ?? [],
    setFiles: (files) => filesByDraft.set(key, files),

    /** Returns the same `external_id` for the same values, so that a retry cannot store them twice. */
    idFor(values) {
      const [{ attempt }, sent] = [read(), JSON.stringify(values)];
      const id = attempt?.sent === sent ? attempt.id : newId();
      write({ values, attempt: { sent, id } });
      return id;
    },

    /** Drops the draft and returns true, unless it has been edited since `values` were sent. */
    discard(values) {
      const unchanged = JSON.stringify(read().values) === JSON.stringify(values);
      if (unchanged) sessionStorage.removeItem(key);
      return unchanged;
    },
  };
}
