// Each consumer group once, as the status command judges it, and its handover.
import { html, nothing } from "./lit-html.js";
import { button } from "./dialog.js";
import { age, aliasOf, badge, empty, link, matches, some, table } from "./parts.js";
import { afterDryRun, lines, requestCard, requestsOf, whyBusy, whyNoMoves } from "./requests.js";

const STATES = {
  NOT_READY: ["Not ready", "bad"],
  RUNNING: ["Running", "plain"],
  READY: ["Ready", "good"],
  ON_TARGET: ["On the target", "good"],
  IGNORED: ["Ignored", "plain"],
};

/**
 * @param {View} screen
 * @param {MigrationPage | null} page
 */
export function groupsPage(screen, page) {
  const survey = page?.survey.value;
  const notReady = survey?.groups.filter((group) => group.state === "NOT_READY").length;
  return html`<header class="page">
      <h1>Groups</h1>
      ${notReady ? badge(`${notReady} not ready`, "bad") : nothing} ${age(page?.survey)}
    </header>
    ${page ? requestsOf(page, "HANDOVER").map(requestCard) : nothing}
    ${survey ? [lines(survey.problems, "bad"), lines(survey.gaps, "warn")] : nothing}
    <section>
      <h2>Can each move?</h2>
      ${page && survey
        ? table(
            ["Group", "State", "Cluster", "Topics", "Why, and what to do", "Moves by"],
            survey.groups.filter((group) =>
              screen.id ? group.group === screen.id : matches(screen.search, group.group, group.name, ...group.topics),
            ),
            (group) => [
              html`<strong>${group.group}</strong>`,
              group.state ? badge(STATES[group.state][0], STATES[group.state][1]) : badge("Not judged", "plain"),
              `${group.on.map((side) => aliasOf(screen.state, side)).join(", ")}${group.running ? "" : " (idle)"}`,
              some(group.topics, 3),
              group.reason ?? "",
              group.name ? link("names", group.name) : handover(screen, page, group),
            ],
            screen.search || screen.id ? "No group matches." : survey.gaps.length ? "Not known." : "There is no group.",
          )
        : empty(
            page?.survey.error
              ? "Not known."
              : page?.moves.some((move) => !move.reply)
                ? "They are judged again once the move has ended."
                : "Asking the clusters …",
          )}
    </section>`;
}

/**
 * @param {View} screen
 * @param {MigrationPage} page
 * @param {Group} group
 */
function handover(screen, page, { group, on }) {
  const off = whyNoMoves(screen) ?? whyBusy(requestsOf(page, "HANDOVER", group));
  const text =
    "This is for consumers without the starter. It waits up to 10 minutes for you to stop them, and places the group. Start them with the new address once it says so.";
  /** @param {Cluster} to */
  function handOver({ side, alias }) {
    const question = { title: `Hand ${group} over to ${alias}?`, text, button: "Hand over" };
    /** @type {import("./requests.js").Ask} */
    const ask = { what: "handover", subject: group, to: side };
    const again = button("Check again, accepting repeats", null, () => afterDryRun(question, { ...ask, force: true }));
    afterDryRun(question, ask, html`<p>${again}</p>`);
  }
  const targets = screen.state.clusters.filter(({ side }) => on.length !== 1 || on[0] !== side);
  return html`<div class="buttons">
    ${targets.map((to) => button(`Hand over to ${to.alias}`, off, () => handOver(to)))}
  </div>`;
}
