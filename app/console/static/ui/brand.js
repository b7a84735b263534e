// The console's name and mark.

import { h } from "./dom.js";

export const brand = () => h("div.brand", null, h("img", { src: "icon.svg", alt: "" }), "Memory console");
