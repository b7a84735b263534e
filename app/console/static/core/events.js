// How the parts of the page hear of changes.
//
//   session       signed in or out; carries the problem that ended the session, if any
//   route         the address changed; carries which of `group`, `view` and `fact` did
//   fact-changed  carries the fact as it is now
//   fact-deleted  carries the fact as it was
//   written       the service accepted a change of any kind
//   theme         light and dark were swapped

const bus = new EventTarget();

export function emit(name, detail) {
  bus.dispatchEvent(new CustomEvent(name, { detail }));
}

export function on(name, listener, signal) {
  bus.addEventListener(name, (event) => listener(event.detail), { signal });
}
