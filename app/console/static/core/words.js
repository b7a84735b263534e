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

export const splitTags = (text) => text.split(",").map((tag) => tag.trim()).filter(Boolean);
