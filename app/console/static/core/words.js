// The API's names and numbers in plain words.

// In rising authority.
export const SOURCE_NAMES = {
  observation: "Observation",
  user: "User",
  application: "Application",
  approved_rule: "Rule",
};

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const relationWords = (relation) => relation.toLowerCase().replaceAll("_", " ");

/** Cuts between code points, never inside one. */
export function shorten(text, limit) {
  const characters = Array.from(text);
  return characters.length > limit ? `${characters.slice(0, limit).join("")}…` : text;
}

export const quoted = (text) => `“${shorten(text, 80)}”`;

/** Words the total of `GET /v1/facts/counts`. */
export const totalOf = ({ total, truncated }) => `${total.toLocaleString("en")}${truncated ? "+" : ""}`;

/** Tags are shown with a #, so people type them with one or without. */
export const splitTags = (text = "") =>
  text.split(/,|\s(?=#)/).map((tag) => tag.trim().replace(/^#/, "")).filter(Boolean);
