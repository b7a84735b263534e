// How the picture is drawn, in the colours of the current theme.

import { h } from "../ui/dom.js";

/** A canvas cannot read CSS variables, so an element resolves them. */
function colour(name) {
  const probe = document.body.appendChild(h("span"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

const stroke = (name) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });

export function pictureStyle() {
  const size = (node) => Math.min(16 + 5 * Math.sqrt(node.degree(false)), 44);
  const label = {
    label: "data(label)",
    "font-family": getComputedStyle(document.body).fontFamily,
    "text-background-color": colour("surface"),
    "text-background-opacity": 0.9,
    "text-background-padding": 2,
    "min-zoomed-font-size": 6,
    "overlay-opacity": 0,
  };
  const rules = {
    node: {
      ...label,
      width: size,
      height: size,
      color: colour("text"),
      "font-size": 13,
      "text-valign": "bottom",
      "text-margin-y": 5,
      "text-events": "yes",
      "background-color": colour("accent-soft"),
      "border-color": colour("accent"),
      "border-width": 1.5,
    },
    "node.expanded": { "background-color": colour("accent"), "font-weight": 600 },
    "node.current": { "outline-width": 5, "outline-color": colour("accent"), "outline-opacity": 0.25 },
    edge: {
      ...label,
      ...stroke("line-strong"),
      width: 1.4,
      color: colour("muted"),
      "font-size": 11,
      "curve-style": "bezier",
      "target-arrow-shape": "triangle",
      "text-rotation": "autorotate",
      "text-events": "yes",
    },
    "edge:loop": { label: "" },
    "edge.conflict": { ...stroke("warning"), width: 2 },
    "edge.approved": { ...stroke("success"), width: 2.6 },
    "edge.ended": { "line-style": "dashed" },
    "edge.open": { "underlay-color": colour("accent"), "underlay-opacity": 0.18, "underlay-padding": 7 },
    "edge.absent": { display: "none" },
    "node.absent": { opacity: 0.25 },
    core: { "active-bg-opacity": 0 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
