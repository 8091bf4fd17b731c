import { recall, remember } from "./storage";

/** Each setting is an attribute of the root element, so styles apply it to panels not yet drawn. */
export type Setting = "dark" | "full-values";

const root = document.documentElement;

export const isOn = (setting: Setting) => root.hasAttribute(`data-${setting}`);

export function change(setting: Setting, on: boolean): void {
  root.toggleAttribute(`data-${setting}`, on);
  remember(setting, on);
}

export function applySettings(): void {
  const dark = recall("dark") ?? matchMedia("(prefers-color-scheme: dark)").matches;
  root.toggleAttribute("data-dark", dark === true);
  root.toggleAttribute("data-full-values", recall("full-values") === true);
}
