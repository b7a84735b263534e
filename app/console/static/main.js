// Starts the console, and shows the screen that the session and the address call for.

import { on } from "./core/events.js";
import { lifetimes } from "./core/lifetimes.js";
import { route } from "./core/route.js";
import { covers, session } from "./core/session.js";
import { createShell } from "./shell.js";
import { focusStart } from "./ui/dom.js";
import { listenForShortcuts } from "./ui/shortcuts.js";
import { applyTheme } from "./ui/theme.js";
import { groupsScreen } from "./views/groups.js";
import { resumeSession, signInScreen } from "./views/sign-in.js";

const root = document.getElementById("root");
const nextScreen = lifetimes();

function screen(signal, problem) {
  if (!session.credential) return signInScreen(problem);
  if (!route.group || !covers(route.group)) return groupsScreen(signal);
  return createShell(signal);
}

function show(problem) {
  const signal = nextScreen();
  document.title = "Memory console";
  root.replaceChildren(screen(signal, problem));
  focusStart(root);
}

applyTheme();
listenForShortcuts();
const problem = await resumeSession();
// Before the first screen listens, so that a screen is gone before it could hear of another group.
on("session", show);
on("route", (changed) => changed.group && show());
show(problem);
