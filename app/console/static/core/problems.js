// Failures, in words that a person can read.

import { formatMinute } from "./time.js";

const TIME = /\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)/g;
// A field is named before a colon, or anywhere if its name is no ordinary word.
const FIELD = /(?<=^|; )([a-z_]+)(?:\[\d+\])?(?=: )|`?\b([a-z]+(?:_[a-z]+)+)\b`?/g;
const WITHOUT_A_CONTROL = { valid_at: "start", invalid_at: "end" };

export class Problem extends Error {
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

/** Rewords a refusal with the form's labels. A control's `name` is the API's name for it. */
export function inFormWords(problem, form) {
  if (problem.code !== "invalid_request") return problem;
  const relabel = (whole, leading, inner) => {
    const label = form.elements.namedItem(leading ?? inner)?.closest(".field")?.firstChild.textContent;
    return label ? `“${label}”` : (WITHOUT_A_CONTROL[leading ?? inner] ?? whole);
  };
  const message = problem.message.replace(FIELD, relabel).replace(/: (String|List) should/g, " should");
  return new Problem(problem.code, message.replace(TIME, formatMinute));
}
