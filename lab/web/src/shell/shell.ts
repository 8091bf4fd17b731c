import { missingFeature } from "../engine/module";
import { Tour } from "../tour/tour";
import { byId, h, refill } from "../ui/dom";
import { formula, rich } from "../ui/prose";
import { scrollTo } from "../ui/screen";
import { badge, icon, verdict } from "../ui/state";
import { facts, value } from "../ui/value";
import { Panel } from "./exhibit";
import type { Lesson, Stop } from "./lesson";
import { change, isOn, type Setting } from "./settings";
import { Tabs } from "./tabs";

/** Puts a lesson on the page, and keeps its tabs, its tour and the address in step. */
export class Shell {
  private readonly panels: Panel[];
  private readonly tabs: Tabs;
  private readonly tour: Tour;

  constructor(private readonly lesson: Lesson) {
    this.panels = lesson.exhibits.map((exhibit) => new Panel(exhibit, (experiment) => this.tour.witness(experiment)));
    this.tabs = new Tabs(lesson.exhibits, (id) => this.open(id));
    this.tour = new Tour(lesson, {
      visit: (stop) => this.visit(stop),
      markCompleted: (ids) => this.tabs.markCompleted(ids),
      left: () => this.leaveTour(),
    });
  }

  start(): void {
    byId("settings").append(
      settingButton("full-values", "expand", "Full values"),
      settingButton("dark", "moon", "Dark theme"),
    );
    byId("invitation").append(this.tour.invitation);
    byId("lesson").append(
      this.tabs.element,
      ...this.panels.map((panel) => panel.element),
      this.tour.exitPage,
      this.tour.dock,
    );
    addEventListener("hashchange", () => this.follow(location.hash));
    addEventListener("click", (event) => this.followLink(event));
    if (!this.follow(location.hash) && !this.tour.resume()) this.show(this.lesson.exhibits[0]?.id ?? null);

    const missing = missingFeature();
    if (missing) {
      const rest = h("p", {}, "The experiments cannot run. The text, the tour and the exit check still work.");
      refill(byId("notices"), verdict("unsupported", "error", missing, rest));
    } else {
      requestAnimationFrame(() =>
        setTimeout(() => {
          this.lesson.preload();
          loadFonts();
        }),
      );
    }
  }

  /** Goes where an address points, and reports whether it pointed anywhere. */
  private follow(hash: string): boolean {
    if (hash.startsWith("#step-")) {
      this.tour.go(Number.parseFloat(hash.slice("#step-".length)) - 1);
      return true;
    }
    const id = hash.slice(1);
    const known = this.lesson.exhibits.some((exhibit) => exhibit.id === id);
    if (known) this.open(id);
    return known;
  }

  /** The page's own links do not add to the history. */
  private followLink(event: MouseEvent): void {
    const link = event.target instanceof Element && event.target.closest<HTMLAnchorElement>('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.follow(link.hash);
    if (link.hash.startsWith("#step-")) return;
    this.tabs.focus(link.hash.slice(1));
    scrollTo(byId("lesson"));
  }

  private open(id: string): void {
    this.show(id);
    history.replaceState(null, "", this.tour.address ?? `#${id}`);
    if (byId("lesson").getBoundingClientRect().top < 0) byId("lesson").scrollIntoView();
  }

  /** Shows one exhibit, or the exit check for null. */
  private show(id: string | null): void {
    this.tabs.select(id);
    this.tour.exitPage.hidden = id !== null;
    for (const panel of this.panels) {
      if (panel.exhibit.id === id) panel.show();
      else panel.element.hidden = true;
    }
  }

  private async visit({ place }: Stop): Promise<void> {
    this.show(place?.exhibit ?? null);
    if (place) await this.panels.find((panel) => panel.exhibit.id === place.exhibit)?.setUp(place.scene, place.preset);
    else scrollTo(this.tour.exitPage);
  }

  private leaveTour(): void {
    const id = (this.panels.find((panel) => !panel.element.hidden) ?? this.panels[0])?.exhibit.id ?? "";
    this.open(id);
    this.tabs.focus(id);
  }
}

/** The first use of each face costs milliseconds, which are better spent before the first click. */
function loadFonts(): void {
  const glyphs = "0123456789abcdef…−≠·→’“";
  const samples = [
    value(glyphs + glyphs),
    formula(`${glyphs}ᵢ₁`),
    badge("valid", glyphs),
    facts([rich(`\`${glyphs}ᵢ₁\``), glyphs]),
  ];
  const specimen = h(
    "div",
    { class: "unseen", "aria-hidden": "true" },
    samples,
    verdict("", "neutral", glyphs, glyphs),
    h("h3", {}, glyphs),
  );
  document.body.append(specimen);
  specimen.getBoundingClientRect();
  specimen.remove();
}

function settingButton(setting: Setting, symbol: "expand" | "moon", label: string): HTMLElement {
  const button = h(
    "button",
    { type: "button", class: "button quiet", "aria-pressed": String(isOn(setting)) },
    icon(symbol),
    h("span", {}, label),
  );
  button.onclick = () => {
    change(setting, !isOn(setting));
    button.setAttribute("aria-pressed", String(isOn(setting)));
  };
  return button;
}
