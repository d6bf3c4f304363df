// The dead letters that wait, and their replay.
import { html, nothing } from "./lit-html.js";
import { button, confirm, order, showButton, whyNoActions } from "./dialog.js";
import { age, count, empty, matches, table, time } from "./parts.js";

/** @type {Set<string>} */
const chosen = new Set();

/** @param {View} screen */
export function routeOfLetters({ state, id }) {
  const routes = state.routes.filter((route) => route.deadLetterTopic);
  return routes.find((route) => route.id === id) ?? routes.at(0);
}

/**
 * @param {View} screen
 * @param {Aged<WaitingLetters> | null} answer
 */
export function lettersPage(screen, answer) {
  const route = routeOfLetters(screen);
  const waiting = answer?.value;
  const tabs = screen.state.routes.filter((each) => each.deadLetterTopic);
  return html`<header class="page">
      <h1>Dead letters</h1>
      ${age(answer)}
    </header>
    ${tabs.length > 1
      ? html`<nav class="tabs" aria-label="Routes">
          ${tabs.map(
            (each) =>
              html`<a href="#/dead-letters/${encodeURIComponent(each.id)}" aria-current=${each === route}
                >${each.id}</a
              >`,
          )}
        </nav>`
      : nothing}
    <section>
      ${!route
        ? empty("No route has a dlq-topic.")
        : waiting
          ? letters(screen, route, waiting)
          : empty(answer?.error ? "Not known." : "Reading …")}
    </section>`;
}

/**
 * @param {View} screen
 * @param {RouteRow} route
 * @param {WaitingLetters} waiting
 */
function letters(screen, route, waiting) {
  const off = whyNoActions(screen, route);
  const selected = waiting.letters.map((letter) => letter.record).filter((record) => chosen.has(record));
  /**
   * @param {string} which
   * @param {string[]} records none for all
   */
  const replay = (which, records) => () =>
    confirm({
      title: `Replay ${which}?`,
      text: "Each goes through the route again, and arrives after newer records. One that fails again becomes a new dead letter.",
      button: "Replay",
      run: () => order("replay", { route: route.id, records: records.join(",") }),
    });
  /** @param {string} record */
  const toggle = (record) => {
    if (!chosen.delete(record)) chosen.add(record);
    screen.redraw();
  };
  return html`<header>
      <h2>${count(waiting.count)} waiting in ${waiting.topic} <span class="muted">of route ${route.id}</span></h2>

      <div class="buttons">
        ${button(
          `Replay selected (${selected.length})`,
          off ?? (selected.length ? null : "Select some dead letters first."),
          replay(`${selected.length} selected`, selected),
        )}
        ${button(
          "Replay all",
          off ?? (waiting.count ? null : "None is waiting."),
          replay(`all ${count(waiting.count)}`, []),
          "primary",
        )}
      </div>
    </header>
    ${table(
      ["Original", "Time", "Cause", "Actions"],
      waiting.letters.filter((letter) => matches(screen.search, letter.origin, letter.record, letter.cause)),
      (letter) => [
        html`<label class="choice">
          <input type="checkbox" .checked=${chosen.has(letter.record)} @change=${() => toggle(letter.record)} /><code
            >${letter.origin}</code
          >
        </label>`,
        time(letter.time),
        letter.cause,
        html`<div class="buttons">
          ${showButton(screen, route.id, letter.record)}${button("Replay", off, replay(letter.origin, [letter.record]))}
        </div>`,
      ],
      screen.search ? "No dead letter matches." : "None is waiting.",
      waiting.letters.length,
    )}
    ${waiting.count > waiting.letters.length
      ? empty(`Only the first ${waiting.letters.length} are listed and searched.`)
      : nothing}`;
}
