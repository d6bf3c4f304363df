// Moves, handovers and retirements: asking for one, and showing what the server says of it.
import { html, nothing } from "./lit-html.js";
import { act } from "./api.js";
import { button, confirm, showOnceKnown, whyNoActions } from "./dialog.js";
import { aliasOf, badge, count, nameLinks, prose, some, table, time, words } from "./parts.js";

const TONES = { GOOD: "good", WARN: "warn", BAD: "bad" };
const MAX_LINES = 12;

/**
 * @typedef {object} Ask
 * @property {"switchover" | "handover" | "retire" | "undo"} what
 * @property {string} subject
 * @property {string} [to]
 * @property {boolean} [force]
 * @property {Record<string, string>} [fields]
 */

/**
 * @param {Ask} ask
 * @param {boolean} dryRun
 * @returns {Promise<Reply>}
 */
const send = ({ what, fields, ...rest }, dryRun) => act(`migration/${what}`, { ...rest, ...fields, dryRun });

/** The page shows its course and its result. @param {Ask} ask */
export const begin = (ask, dryRun = false) => send(ask, dryRun).then(() => null);

/**
 * @param {string} title
 * @param {Ask} ask
 */
export const dryRun = (title, ask) => showOnceKnown(title, "Checking …", send(ask, true).then(reply));

/**
 * Makes the dry run, and asks for a confirmation only if that passes, with all that it warns of.
 *
 * @param {{title: string, text: string, button: string, danger?: boolean}} question
 * @param {Ask} ask
 * @param {unknown} [otherwise] what is offered after a refusal
 */
export const afterDryRun = (question, ask, otherwise = nothing) =>
  showOnceKnown(
    question.title,
    "Checking first …",
    send(ask, true).then((found) =>
      found.tone === "BAD"
        ? [reply(found), otherwise]
        : () => confirm({ ...question, text: html`${question.text} ${reply(found)}`, run: () => begin(ask) }),
    ),
  );

/** @param {View} screen */
export const whyNoMoves = (screen) =>
  whyNoActions(screen) ?? (screen.state.moves ? null : "Set management.endpoint.switchover.access to unrestricted.");

/**
 * A force, and its dry run.
 *
 * @param {View} screen
 * @param {string[]} names
 * @param {string} to
 * @param {string | null} busy
 * @param {string} label
 */
export function forceButtons(screen, names, to, busy, label) {
  const target = aliasOf(screen.state, to);
  const which = `${some(names, 5)} to ${target}`;
  /** @type {Ask} */
  const ask = { what: "switchover", subject: names.join(), to, force: true };
  const question = {
    title: `Force ${which}?`,
    text: "This is for a cluster that is dead.",
    button: "Force the move",
    danger: true,
  };
  return [
    button(label, whyNoMoves(screen) ?? busy, () => afterDryRun(question, ask)),
    button(
      `Dry run of a force to ${target}`,
      whyNoActions(screen) ?? busy,
      () => dryRun(`Dry run: force ${which}`, ask),
      "primary",
    ),
  ];
}

/**
 * @param {string[]} all
 * @param {string} tone
 */
export function lines(all, tone) {
  const list = (/** @type {string[]} */ part) =>
    html`<ul class="lines ${tone}">
      ${part.map((line) => html`<li>${prose(line)}</li>`)}
    </ul>`;
  return html`${all.length ? list(all.slice(0, MAX_LINES)) : nothing}
  ${all.length > MAX_LINES
    ? html`<details>
        <summary>And ${all.length - MAX_LINES} more</summary>
        ${list(all.slice(MAX_LINES))}
      </details>`
    : nothing}`;
}

/** @param {Reply} said */
const reply = (said) =>
  html`<p class="note ${TONES[said.tone]}"><strong>${said.headline}</strong></p>
    ${lines(said.reasons, "bad")} ${lines(said.warnings, "warn")}`;

/**
 * @param {MigrationPage} page
 * @param {Asked["request"]["kind"]} kind
 * @param {string} [subject]
 */
export const requestsOf = (page, kind, subject) =>
  page.requests.filter(({ request }) => request.kind === kind && (!subject || request.subjects.includes(subject)));

/** @param {Asked[]} asked */
export const whyBusy = (asked) => (asked.some((each) => !each.reply) ? "A request is under way." : null);

/** @param {Asked} asked */
export function requestCard({ request, time: at, progress, reply: said }) {
  const what = { SWITCHOVER: request.force ? "forced move" : "move", HANDOVER: "handover", RETIRE: "retirement" }[
    request.kind
  ];
  return html`<section class="request" role="status">
    <h2>
      ${request.dryRun ? `Dry run of the ${what}` : `The ${what}`} of ${some(request.subjects, 5)}
      <span class="muted">by ${request.by}, ${time(at)}</span>
    </h2>
    ${said ? reply(said) : html`<p class="note accent">Under way … ${progress}</p>`}
  </section>`;
}

/** @param {Move} move */
export const moveCard = (move) =>
  html`<section class="move" role="status">
    <h2>
      ${move.reply ? "The last move" : "A move is under way"}: ${nameLinks(move.names)} to ${move.to}
      <span class="muted">by ${move.by}, ${time(move.time)}</span>
    </h2>
    <ol class="phases">
      ${move.phases.map(
        ({ phase, progress }) =>
          html`<li class=${progress.toLowerCase()} aria-current=${progress === "NOW" ? "step" : nothing}>
            ${phase === "MOVED" ? "Switching" : words(phase)}
            <small
              >${{ DONE: "done", NOW: "now", AHEAD: "", SKIPPED: "skipped", FAILED: "stopped here" }[progress]}</small
            >
          </li>`,
      )}
    </ol>
    ${move.reply ? reply(move.reply) : nothing}
  </section>`;

/** @param {Move[]} moves */
export const lastMoves = (moves) =>
  html`<section>
    <h2>The last moves</h2>
    ${table(
      ["Time", "Names", "Outcome", "By", "#Sends held"],
      moves,
      (move) => [
        time(move.time),
        html`<span>${nameLinks(move.names)}</span>`,
        html`<span
          >${move.forced ? badge("Forced", "warn") : nothing}
          <span class="tinted ${move.reply ? TONES[move.reply.tone] : "accent"}"
            >${move.reply?.headline ?? `Under way to ${move.to} …`}</span
          ></span
        >`,
        move.by,
        move.heldMillis == null ? "–" : `${count(move.heldMillis)} ms`,
      ],
      "None is recorded.",
    )}
  </section>`;
