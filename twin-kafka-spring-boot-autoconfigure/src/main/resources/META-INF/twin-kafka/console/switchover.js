// The active cluster, a move's phases as they pass, and the instances.
import { html, nothing } from "./lit-html.js";
import { act } from "./api.js";
import { button, confirm, whyNoActions } from "./dialog.js";
import { badge, empty, table, words } from "./parts.js";

const PHASES = ["CHECKING", "STOPPING_LISTENERS", "HOLDING_SENDS", "MOVED"];

const OUTCOMES = {
  MOVED: ["Moved", "good"],
  ALREADY_ACTIVE: ["It was active already", "good"],
  POSSIBLE: ["The dry run found nothing that would stop the move", "good"],
  REFUSED: ["Refused. Nothing was stopped", "bad"],
  CALLED_OFF: ["Called off. Everything goes on where it was", "bad"],
  INCOMPLETE: ["It could not be completed", "bad"],
};

/** @type {MoveResult | Error | null} */
let result = null;
let answeredAt = new Date();
let asking = false;

/** Whether the page should look more often than usual. @param {State} state */
export const isMoving = (state) => asking || PHASES.includes(state.switchover?.phase ?? "");

/** @param {View} screen */
export function switchoverPage(screen) {
  const status = screen.state.switchover;
  if (!status) {
    return html`<header class="page"><h1>Switchover</h1></header>
      <section>${empty("Set twin-kafka.switchover.name to move running applications between the clusters.")}</section>`;
  }
  const moved = !asking && status.phase === "IDLE" && !(result instanceof Error) && result?.outcome === "MOVED";
  const reached = moved ? PHASES.length : PHASES.indexOf(status.phase);
  return html`<header class="page">
      <h1>Switchover</h1>
      <span class="muted">${status.name}, epoch ${status.epoch}</span>
      <div class="buttons">${status.standbyCluster ? actions(screen, status.standbyCluster) : nothing}</div>
    </header>
    <section class="verdict ${status.confirmed && !screen.lost ? "good" : "warn"}">
      <h2>
        ${status.activeCluster
          ? `The ${status.activeCluster} cluster is active`
          : "The active cluster is not known yet"}
      </h2>
      <p>${status.confirmed ? "Both clusters confirm it." : "That is unconfirmed, since not both clusters answer."}</p>
    </section>
    ${status.warnings.map((warning) => html`<p class="note warn">${warning}</p>`)}
    <section>
      <h2>The move</h2>
      <ol class="phases">
        ${PHASES.map(
          (phase, index) =>
            html`<li class=${index < reached ? "done" : ""} aria-current=${index === reached ? "step" : nothing}>
              ${words(phase)}
            </li>`,
        )}
      </ol>
      <div role="status">${outcome(status)}</div>
    </section>
    <section>
      <h2>Instances</h2>
      ${table(
        ["Application", "Instance", "Has completed", "#Epoch"],
        status.instances,
        (instance) => [
          instance.application,
          instance.id,
          badge(words(instance.phase), instance.phase === "IDLE" ? "plain" : "accent"),
          instance.epoch,
        ],
        "No instance with this name is running.",
      )}
    </section>`;
}

/** @param {SwitchoverStatus} status */
function outcome(status) {
  if (asking) return empty("Under way …");
  if (result instanceof Error) return html`<p class="note bad">${result.message}</p>`;
  if (!result)
    return status.lastCallOff
      ? html`<p class="note warn">The last move was called off. ${status.lastCallOff}</p>`
      : empty("A dry run makes every check, and moves nothing.");
  const [text, tone] = OUTCOMES[result.outcome];
  return html`<p class="note ${tone}"><strong>${text}.</strong> That was at ${answeredAt.toLocaleTimeString()}.</p>
    <ul>
      ${result.reasons.map((reason) => html`<li>${reason}</li>`)}
      ${result.warnings.map((warning) => html`<li class="muted">${warning}</li>`)}
    </ul>`;
}

/**
 * @param {View} screen
 * @param {string} to
 */
function actions(screen, to) {
  const off = whyNoActions(screen) ?? (asking ? "A request is under way." : null);
  const movesOff = off ?? (screen.state.moves ? null : "Set management.endpoint.switchover.access to unrestricted.");
  /** @param {{dryRun?: boolean, force?: boolean}} options */
  const ask = (options) => {
    asking = true;
    screen.redraw();
    /** @type {Promise<MoveResult>} */
    const answer = act("switchover", { to, ...options });
    answer
      .catch((/** @type {Error} */ error) => error)
      .then((known) => {
        [result, answeredAt] = [known, new Date()];
        asking = false;
        screen.redraw();
      });
  };
  const move = () =>
    confirm({
      title: `Move to ${to}?`,
      text: "Every instance stops its listeners, holds its sends for a moment, and goes on there. If that cannot be done safely, it is called off.",
      button: "Move",
      run: () => ask({}),
    });
  const force = () =>
    confirm({
      title: `Force a move to ${to}?`,
      text: "This is for a cluster that is dead. Records that were not yet copied are stranded there, and groups read some again.",
      button: "Force the move",
      run: () => ask({ force: true }),
    });
  return [
    button("Dry run", off, () => ask({ dryRun: true })),
    button("Force", movesOff, force),
    button(`Move to ${to}`, movesOff, move, "primary"),
  ];
}
