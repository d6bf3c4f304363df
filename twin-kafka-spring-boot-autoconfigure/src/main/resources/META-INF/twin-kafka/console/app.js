// Chooses the screen, keeps its data fresh, and says when it is not.
import { html, nothing, render } from "./lit-html.js";
import { read } from "./api.js";
import { groupsPage } from "./groups.js";
import { lettersPage, routeOfLetters } from "./letters.js";
import { migrationPage } from "./migration.js";
import { namePage } from "./name.js";
import { overview } from "./overview.js";
import { duration, empty } from "./parts.js";
import { retirePage } from "./retire.js";
import { routePage } from "./route.js";
import { searchResults } from "./search.js";

const REFRESH_MS = 2000;
const HURRIED_MS = 400;
const OLD_MS = 10_000;

/**
 * @typedef {object} Page
 * @property {string} [label] its name in the menu
 * @property {(screen: View, data: any) => unknown} draw
 * @property {(screen: View) => Promise<unknown> | undefined} [load] what it needs beside the state
 */

const loadMigration = () => read("migration");

/** @type {Record<string, Page>} */
const PAGES = {
  "": { label: "Overview", draw: overview },
  migration: { label: "Migration", draw: migrationPage, load: loadMigration },
  names: { draw: namePage, load: ({ id }) => read("migration", { name: id }) },
  clusters: { draw: retirePage, load: loadMigration },
  routes: {
    draw: routePage,
    load: ({ id, state }) => (state.routes.some((route) => route.id === id) ? read("route", { route: id }) : undefined),
  },
  groups: { label: "Groups", draw: groupsPage, load: loadMigration },
  "dead-letters": {
    label: "Dead letters",
    draw: lettersPage,
    load: (screen) => {
      const route = routeOfLetters(screen);
      return route && read("dead-letters", { route: route.id });
    },
  },
  switchover: { draw: migrationPage, load: loadMigration },
};

const root = /** @type {HTMLElement} */ (document.getElementById("app"));

/** @type {State | null} */
let state = null;
/** @type {unknown} */
let data = null;
/** @type {string | null} */
let lost = null;
let heardAt = Date.now();
let search = place().search;
/** @type {Found | null} */
let found = null;
let round = 0;

function place() {
  const [, name = "", id = "", search = ""] = location.hash.split("/").map(decoded);
  return { name: Object.hasOwn(PAGES, name) ? name : "", id, search };
}

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * @param {State} known
 * @returns {View}
 */
const screenOf = (known) => ({
  state: known,
  id: place().id,
  lost,
  search: search.trim(),
  redraw: refresh,
});

function banner() {
  if (lost) {
    const shown = state ? `What you see is ${duration((Date.now() - heardAt) / 1000)} old.` : "";
    return html`<p class="banner bad" role="alert"><strong>${lost}</strong> ${shown}</p>`;
  }
  return state?.stale && state.ageMillis >= 0
    ? html`<p class="banner warn" role="status">
        The figures are ${duration(state.ageMillis / 1000)} old, and are hidden until newer ones come.
      </p>`
    : nothing;
}

function draw() {
  const { name } = place();
  const problems = state?.findings.filter((finding) => finding.severity === "ACT").length;
  document.title = `${lost ? "(offline) " : problems ? `(${problems}) ` : ""}twin-kafka`;
  render(
    html`<header class="top">
        <a class="brand" href="#/"><img src=${new URL("icon.svg", import.meta.url).href} alt="" />twin-kafka</a>
        <nav aria-label="Pages">
          ${Object.entries(PAGES).map(([key, { label }]) =>
            label ? html`<a href="#/${key}" aria-current=${key === name ? "page" : nothing}>${label}</a>` : nothing,
          )}
        </nav>
        <input
          type="search"
          placeholder="Search topics, groups, routes"
          aria-label="Search names, topics, groups and routes"
          .value=${search}
          @input=${onSearch}
        />
        <span class="muted"
          >${[state?.application, state && !state.actions && "read-only"].filter(Boolean).join(" · ")}</span
        >
      </header>
      ${banner()}
      <main class=${lost ? "lost" : ""} tabindex="-1">
        ${search.trim() && search !== place().search ? searchResults(found) : nothing}
        ${state ? PAGES[name].draw(screenOf(state), data) : empty("Loading …")}
      </main>`,
    root,
  );
}

/** @param {InputEvent} event */
function onSearch(event) {
  [search, found] = [/** @type {HTMLInputElement} */ (event.target).value, null];
  refresh();
}

/** Whether something is about to change. */
function isHurried() {
  const page = /** @type {Partial<MigrationPage> | null} */ (data);
  const moving = [...(page?.moves ?? []), ...(page?.requests ?? [])].some((each) => !each.reply);
  const unanswered = page?.survey && ((!page.names && !page.unknown) || (!page.survey.value && !page.survey.error));
  return !lost && (moving || unanswered || state?.ageMillis === -1);
}

/** A newer call takes over from one that is under way. */
async function refresh() {
  const mine = ++round;
  // A hidden tab does not ask, and must not greet its user with an old green.
  if (state && Date.now() - heardAt > OLD_MS) lost ??= "Asking again …";
  draw();
  try {
    /** @type {State} */
    const known = await read("state");
    const loaded = await PAGES[place().name].load?.(screenOf(known));
    /** @type {Found | null} */
    const hits = search.trim() ? await read("search", { text: search }) : null;
    if (mine !== round) return;
    [state, data, found, lost, heardAt] = [known, loaded ?? null, hits, null, Date.now()];
  } catch (error) {
    if (mine !== round) return;
    lost = error instanceof Error ? error.message : String(error);
  }
  draw();

  setTimeout(() => mine === round && !document.hidden && refresh(), isHurried() ? HURRIED_MS : REFRESH_MS);
}

addEventListener("hashchange", () => {
  [data, search] = [null, place().search];
  refresh();
  root.querySelector("main")?.focus({ preventScroll: true });
  scrollTo(0, 0);
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
document.getElementById("dialog")?.addEventListener("close", refresh);
addEventListener("keydown", (event) => {
  const box = root.querySelector("input[type=search]");
  if (event.key === "/" && box instanceof HTMLElement && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    box.focus();
  }
});
refresh();
