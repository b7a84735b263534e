// How the parts of the page hear of changes.
//
//   session         signed in or out; carries the problem that ended the session, if any
//   route           the address changed; carries which of `group`, `view` and `fact` did
//   fact-changed    carries the fact as it is now
//   fact-deleted    carries the fact as it was
//   fact-succeeded  a fact was given new words; carries the `fact` and its `successor`
//   decided         this person changed or deleted some facts, which it carries
//   undone          this person took a decision back; carries the facts
//   draft-stored    an Add form's draft was stored; carries the draft's key
//   written         something in the group has changed
//   theme           light and dark were swapped

const bus = new EventTarget();

export function emit(name, detail) {
  bus.dispatchEvent(new CustomEvent(name, { detail }));
}

export function on(name, listener, signal) {
  bus.addEventListener(name, (event) => listener(event.detail), { signal });
}
