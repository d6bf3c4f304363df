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
  /** @type {HTMLElement} */ (dialog.querySelector("input") ?? dialog.querySelector("#close")).focus({
    preventScroll: true,
  });
  dialog.scrollTop = 0;
}

/** @param {Error} error */
const failure = (error) => html`<p class="note bad" role="alert">${error.message}</p>`;

/**
 * @param {string} title
 * @param {string} waiting
 * @param {Promise<unknown>} body what to show, or a function that opens the next dialog
 */
export async function showOnceKnown(title, waiting, body) {
  const mine = ++opened;
  show(title, html`<p class="muted" role="status">${waiting}</p>`);
  const known = await body.catch(failure);
  if (mine !== opened) return;
  if (typeof known !== "function") show(title, known);
  else if (dialog.open) known();
}

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {unknown} text what will happen
 * @property {string} button
 * @property {boolean} [danger]
 * @property {{name: string, label: string, placeholder?: string, value?: string}[]} [fields]
 * @property {(values: Record<string, string>) => Promise<unknown>} run gives what to show afterwards, if anything
 */

/** After a refusal the question stays, with what was typed. @param {Question} question */
export function confirm({ title, text, button, danger, fields = [], run }) {
  const mine = ++opened;
  let waiting = false;
  async function go() {
    if (waiting) return;
    const inputs = [...dialog.querySelectorAll("input")];
    waiting = true;
    ask(html`<p class="muted" role="status">Waiting for the answer …</p>`);
    try {
      const outcome = await run(Object.fromEntries(inputs.map((input) => [input.name, input.value.trim()])));
      if (mine !== opened) return;
      if (outcome) show(title, outcome);
      else dialog.close();
    } catch (error) {
      waiting = false;
      if (mine === opened) ask(failure(/** @type {Error} */ (error)));
    }
  }
  const onKey = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && (event.preventDefault(), go());
  /** @param {unknown} remark */
  const ask = (remark) =>
    show(
      title,
      html`<div class="question">${text}</div>
        ${fields.map(
          ({ name, label, placeholder = "", value = "" }) =>
            html`<label
              >${label}<input name=${name} value=${value} placeholder=${placeholder} @keydown=${onKey}
            /></label>`,
        )}
        ${remark}`,
      waiting
        ? nothing
        : html`<button id="confirm" class=${danger ? "danger" : "primary"} @click=${go}>${button}</button>`,
    );
  render(nothing, dialog);
  ask(nothing);
}

/**
 * @param {string} what
 * @param {Record<string, string>} body
 */
export async function order(what, body) {
  /** @type {OrderResult} */
  const result = await act(what, body);
  // What reached no instance was refused, and can be asked again.
  if (result.verdict === "DATA_PROBLEM" && result.acknowledged.length === 0) throw new Error(result.message);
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
  if (lost) return lost;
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
