// Builds elements. A string only ever becomes a text node or an attribute's value.

const present = (children) => children.flat(Infinity).filter(Boolean);

/** `h("p.note", { onclick }, "text")`. Children that are false, null or empty are left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

export function focusStart(container) {
  (container.querySelector("[data-start]") ?? container.querySelector("h1"))?.focus();
}

export const focusHeading = () => document.querySelector("main h1")?.focus();
