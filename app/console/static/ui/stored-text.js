// Text that someone else wrote.

import { h } from "./dom.js";

// A model reads these, while a person would see nothing or see the words in another order.
const INVISIBLE = /([\u200B\u202A-\u202E\u2060-\u2069\uFEFF\u{E0000}-\u{E007F}]+)/u;

function revealed(run) {
  const codes = Array.from(run, (character) => character.codePointAt(0).toString(16).toUpperCase());
  const label = codes.length === 1 ? `U+${codes[0]}` : `${codes.length} hidden characters`;
  return h("span.invisible", { title: `Invisible: U+${codes.slice(0, 20).join(" U+")}` }, label);
}

export function storedText(text) {
  return text.split(INVISIBLE).map((part, index) => (index % 2 ? revealed(part) : part));
}

/** Isolated, so that a right-to-left name cannot reorder the words around it. */
export const storedName = (name) => h("bdi", null, storedText(name));
