// Asks before an action, and shows what came of it.
import { html, nothing, render } from "./lit-html.js";
import { act, read } from "./api.js";
import { time } from "./parts.js";

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));

/** Tells an answer that comes late from the dialog that is open by then. */
let opened = 0;

/**
 * @param {string} title
 * @param {unknown} body
 * @param {unknown} buttons
 */
function show(title, body, buttons = nothing) {
  render(
    html`<h2 id="dialog-title">${title}</h2>
      ${body}
      <div class="buttons">
        <button id="close" @click=${() => dialog.close()}>${buttons === nothing ? "Close" : "Cancel"}</button>${buttons}
      </div>`,
    dialog,
  );
  if (!dialog.open) dialog.showModal();
  /** @type {HTMLElement} */ (dialog.querySelector("input") ?? dialog.querySelector("#close")).focus();
}

/**
 * @param {string} title
 * @param {string} waiting
 * @param {Promise<unknown>} body
 */
async function showOnceKnown(title, waiting, body) {
  const mine = ++opened;
  show(title, html`<p class="muted" role="status">${waiting}</p>`);
  const known = await body.catch(
    (/** @type {Error} */ error) => html`<p class="note bad" role="alert">${error.message}</p>`,
  );
  if (mine === opened) show(title, known);
}

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} text what will happen
 * @property {string} button
 * @property {{label: string, placeholder: string}} [field]
 * @property {(value: string) => Promise<unknown> | void} run gives what to show afterwards, if anything
 */

/** @param {Question} question */
export function confirm({ title, text, button, field, run }) {
  opened++;
  const go = () => {
    const outcome = run(dialog.querySelector("input")?.value.trim() ?? "");
    if (outcome) showOnceKnown(title, "Waiting for every instance to acknowledge …", outcome);
    else dialog.close();
  };
  const onKey = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && (event.preventDefault(), go());
  render(nothing, dialog);
  show(
    title,
    html`<p>${text}</p>
      ${field
        ? html`<label>${field.label}<input placeholder=${field.placeholder} @keydown=${onKey} /></label>`
        : nothing}`,
    html`<button id="confirm" class="primary" @click=${go}>${button}</button>`,
  );
}

/**
 * @param {string} what
 * @param {Record<string, string>} body
 */
export async function order(what, body) {
  /** @type {OrderResult} */
  const result = await act(what, body);
  return html`<p class="note ${result.verdict === "OK" ? "good" : "bad"}" role="status">${result.message}</p>
    ${result.acknowledged.length
      ? html`<p class="muted">Acknowledged by ${result.acknowledged.join(", ")}</p>`
      : nothing}`;
}

/**
 * A button that is off still takes the focus, and says how to turn it on.
 *
 * @param {string} label
 * @param {string | null | undefined} whyOff
 * @param {() => void} onClick
 * @param {string} kind
 */
export const button = (label, whyOff, onClick, kind = "") =>
  html`<button
    class=${kind}
    aria-disabled=${Boolean(whyOff)}
    title=${whyOff ?? nothing}
    @click=${whyOff ? () => show(`${label} is off`, html`<p>${whyOff}</p>`) : onClick}
  >
    ${label}
  </button>`;

/**
 * @param {View} screen
 * @param {RouteRow} [route]
 */
export function whyNoActions({ state, lost }, route) {
  if (lost) return "The server does not answer.";
  return state.actions
    ? route?.ordersOff
    : "The console is read-only. Set management.endpoint.twinkafka.access to unrestricted.";
}

/**
 * @param {View} screen
 * @param {string} route
 * @param {string} record
 */
export const showButton = ({ state }, route, record) =>
  button(
    "Show record",
    state.showsRecords ? null : "Record content is off. Set twin-kafka.console.show-records to true.",
    () => showOnceKnown(record, "Reading …", read("record", { route, record }).then(content)),
  );

/** @param {RecordContent} record */
const content = (record) =>
  html`<dl>
    ${record.thrown
      ? html`<dt>The handler threw</dt>
          <dd><pre>${record.thrown}</pre></dd>`
      : nothing}
    <dt>Timestamp</dt>
    <dd>${time(record.timestamp)}</dd>
    <dt>Key</dt>
    <dd><pre>${record.key ?? "(none)"}</pre></dd>
    <dt>Headers</dt>
    <dd><pre>${record.headers.join("\n") || "(none)"}</pre></dd>
    <dt>Value, ${record.valueBytes.toLocaleString("en")} bytes</dt>
    <dd><pre>${record.value ?? "(none)"}</pre></dd>
    <dt>First bytes</dt>
    <dd><pre>${record.valueStart || "(none)"}</pre></dd>
  </dl>`;
