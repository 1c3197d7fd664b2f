export const THEMES = ["system", "light", "dark"] as const;

export function applyTheme(chosen?: (typeof THEMES)[number]): void {
  if (chosen) localStorage.setItem("theme", chosen);
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
}
