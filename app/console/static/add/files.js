// Files that are dropped on the Add view or chosen there, and wait to be sent.

import { change } from "../core/api.js";
import { button, chip, field, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

const DATE_ORDERS = { "": "Not given", dmy: "Day first", mdy: "Month first", ymd: "Year first" };

export function fileTray(draft, onChange, signal) {
  const chooser = h("input", { type: "file", multiple: true, hidden: true, "aria-label": "Files" });
  const chips = h("div.chips");
  const options = {
    date_order: Object.assign(select(DATE_ORDERS), { name: "date_order" }),
    timezone: h("input", { name: "timezone", placeholder: "UTC" }),
    encoding: h("input", { name: "encoding", placeholder: "UTF-8" }),
  };
  const optionFields = h(
    "div.columns",
    null,
    field("Date order", options.date_order),
    field("Time zone", options.timezone),
    field("Encoding", options.encoding),
  );

  function set(files = draft.files()) {
    draft.setFiles(files);
    fill(chips, files.map((file) => chip(file.name, () => drop(file))));
    optionFields.hidden = !files.length;
    onChange();
  }

  const add = (files) => set([...draft.files(), ...files]);
  const drop = (file) => set(draft.files().filter((other) => other !== file));

  /** Sending a file again adds nothing, so this is safe to retry. */
  async function send(file, fields, group) {
    const body = new FormData();
    body.append("file", file);
    const chosen = Object.entries(options).map(([name, control]) => [name, control.value.trim()]);
    for (const [name, value] of [...Object.entries(fields), ...chosen]) {
      for (const item of [value].flat().filter(Boolean)) body.append(name, item);
    }
    const reply = await change("POST", "files", { body, group });
    drop(file);
    return reply;
  }

  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault(); // The browser would leave the console to show the file.
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") add(event.dataTransfer.files);
  }

  chooser.addEventListener("change", () => {
    add(chooser.files);
    chooser.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag, { signal });
  const invitation = h("span.hint", null, "Or drop documents, mail, chats or tables here.");
  const zone = h("div.drop-zone", null, chooser, button("Choose files", () => chooser.click()), invitation, chips);
  return { element: [zone, optionFields], redraw: () => set(), send };
}
