// Light and dark. The system decides until a person picks the other one.

import { emit } from "../core/events.js";

const STORED_THEME = "memory-console-theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemDark.matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(STORED_THEME) ?? systemTheme();
  emit("theme");
}

export function swapTheme() {
  const wanted = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  if (wanted === systemTheme()) localStorage.removeItem(STORED_THEME);
  else localStorage.setItem(STORED_THEME, wanted);
  applyTheme();
}

systemDark.addEventListener("change", applyTheme);
