// Line icons on a 24-unit grid. Each stands beside words, so readers skip it.

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  review: "M4 13 6.5 5h11L20 13v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  rules: "M12 3.5 5 6v5.5c0 4.2 2.8 7.3 7 9 4.2-1.7 7-4.8 7-9V6zM9 12l2.2 2.2L15 10",
  pin: "M9 4h6l-.5 6 3 3.5h-11l3-3.5zM12 13.5V20",
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  graph: `${ring(6, 17, 2.5)}${ring(11, 6, 2.5)}${ring(18.5, 15, 2.5)}M7 14.7l3-6.4M12.6 8l4.3 5M8.5 16.6l7.5-1.2`,
  add: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  jobs: `${ring(12, 12, 8.5)}M12 7.5V12l3 2`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  alert: "M12 4 3 19.5h18zM12 10v4.5M12 17v.1",
  close: "M6 6l12 12M18 6 6 18",
  switch: "M8 9.5l4-4 4 4M8 14.5l4 4 4-4",
  next: "M9.5 6l6 6-6 6",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  keyboard: "M3 6.5h18v11H3zM7 10.5h.1M12 10.5h.1M17 10.5h.1M8 14h8",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
