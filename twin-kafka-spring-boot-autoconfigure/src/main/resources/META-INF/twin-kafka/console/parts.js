// Formats and small pieces that several screens use. lit-html writes every value as text.
import { html, nothing } from "./lit-html.js";

/** How many rows a table shows. Search finds the others. */
const MAX_ROWS = 100;

/** @type {Record<string, string>} */
const TONES = { RUNNING: "good", BLOCKED: "bad", STOPPED: "bad", WAITING: "warn", PAUSED: "warn" };

/** @param {number | null | undefined} value */
export const count = (value) => (value == null ? "unknown" : Math.round(value).toLocaleString("en"));

/** @param {number | null | undefined} value */
export const rate = (value) => (value == null ? "unknown" : `${count(value)}/s`);

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 90) return `${whole} s`;
  return whole < 5400 ? `${Math.round(whole / 60)} min` : `${(whole / 3600).toFixed(1)} h`;
}

/** @param {string} instant */
export const time = (instant) =>
  new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });

/** A sentence of the server's, with its instants in local time like all others. @param {string} text */
export const prose = (text) => text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, time);

/**
 * @param {number} number
 * @param {string} thing
 */
export const plural = (number, thing) => `${count(number)} ${thing}${number === 1 ? "" : "s"}`;

/**
 * @param {string[]} all
 * @param {number} most
 */
export const some = (all, most) =>
  all.slice(0, most).join(", ") + (all.length > most ? ` and ${all.length - most} more` : "");

/** @param {string} constant */
export const words = (constant) => constant.charAt(0) + constant.slice(1).toLowerCase().replaceAll("_", " ");

/**
 * @param {string} text
 * @param {string} tone
 */
export const badge = (text, tone) => html`<span class="badge ${tone}">${text}</span>`;

/** @param {string} state */
export const stateBadge = (state) => badge(words(state), TONES[state] ?? "plain");

/**
 * @param {string} page
 * @param {string} id
 */
export const link = (page, id, kind = "") =>
  html`<a class=${kind} href="#/${page}/${encodeURIComponent(id)}">${id}</a>`;

/**
 * @param {string} page
 * @param {string[]} ids
 * @param {number} most
 */
export const links = (page, ids, most) => [
  ...ids.slice(0, most).map((id, index) => html`${index ? ", " : ""}${link(page, id)}`),
  ids.length > most ? ` and ${ids.length - most} more` : "",
];

/** @param {string[]} names */
export const nameLinks = (names) => links("names", names, 8);

/**
 * @param {State} state
 * @param {string} side
 */
export const aliasOf = (state, side) => state.clusters.find((each) => each.side === side)?.alias ?? side;

/**
 * @param {State} state
 * @param {string} side
 */
export function answerBadge(state, side) {
  const known = state.clusters.find((each) => each.side === side);
  if (!known || state.stale) return badge("Unknown", "plain");
  return known.reachable ? badge("Answers", "good") : badge("No answer", "bad");
}

/** @param {unknown} text */
export const empty = (text) => html`<p class="empty">${text}</p>`;

/**
 * @param {string} search
 * @param {...(string | null | undefined)} texts
 */
export const matches = (search, ...texts) => texts.some((text) => text?.toLowerCase().includes(search.toLowerCase()));

/**
 * A heading that begins with # is of numbers. At a phone's width each row becomes a card.
 *
 * @template T
 * @param {string[]} headings
 * @param {T[]} rows
 * @param {(row: T) => unknown[]} cells
 * @param {string} whenEmpty
 */
export function table(headings, rows, cells, whenEmpty, most = MAX_ROWS) {
  if (rows.length === 0) return empty(whenEmpty);
  const labels = headings.map((heading) => heading.replace("#", ""));
  const kind = (/** @type {number} */ column) => (headings[column].startsWith("#") ? "number" : "");
  return html`<table>
      <thead>
        <tr>
          ${labels.map((label, column) => html`<th scope="col" class=${kind(column)}>${label}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.slice(0, most).map(
          (row) =>
            html`<tr>
              ${cells(row).map(
                (cell, column) => html`<td class=${kind(column)} data-label=${labels[column]}>${cell}</td>`,
              )}
            </tr>`,
        )}
      </tbody>
    </table>
    ${rows.length > most ? empty(`The first ${most} of ${count(rows.length)}. Search to find the others.`) : nothing}`;
}

/** @param {Aged<unknown> | null} [answer] */
export function age(answer, label = "As of") {
  if (answer?.error) return html`<p class="note bad">Not known. ${answer.error}</p>`;
  return answer?.value ? html`<span class="muted">${label} ${duration(answer.ageMillis / 1000)} ago</span>` : nothing;
}
