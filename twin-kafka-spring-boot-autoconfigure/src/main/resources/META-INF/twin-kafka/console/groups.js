// The consumer groups that read the routes' topics, as the status command judges them.
import { html, nothing } from "./lit-html.js";
import { age, badge, empty, matches, routeLink, searchBox, table } from "./parts.js";

const STATES = {
  NOT_READY: ["Not ready", "bad"],
  RUNNING: ["Running", "plain"],
  READY: ["Ready", "good"],
  ON_TARGET: ["On the target", "good"],
  IGNORED: ["Ignored", "plain"],
};

/**
 * @param {View} screen
 * @param {Aged<MoveStatus> | null} answer
 */
export function groupsPage(screen, answer) {
  const status = answer?.value;
  const notReady = status?.groups.filter((group) => group.state === "NOT_READY").length;
  return html`<header class="page">
      <h1>Groups</h1>
      ${notReady ? badge(`${notReady} not ready`, "bad") : nothing} ${age(answer)}
    </header>
    ${status?.problems.map((problem) => html`<p class="note bad">${problem}</p>`)}
    ${status && [...status.errors, ...status.warnings].map((error) => html`<p class="note warn">${error}</p>`)}
    <section>
      <header>
        <h2>Can each move to its route's target?</h2>
        ${searchBox(screen, "Search groups or topics")}
      </header>
      ${status
        ? table(
            ["Group", "State", "Route", "Topics", "Why, and what to do"],
            status.groups.filter((group) => matches(screen.search, group.group, group.route, ...group.topics)),
            (group) => [
              html`<strong>${group.group}</strong>`,
              badge(STATES[group.state][0], STATES[group.state][1]),
              routeLink(group.route),
              group.topics.slice(0, 3).join(", ") +
                (group.topics.length > 3 ? ` and ${group.topics.length - 3} more` : ""),
              group.reason ?? "",
            ],
            screen.search
              ? "No group matches."
              : status.errors.length
                ? "Not known."
                : "No group reads the routes' topics.",
          )
        : empty(answer?.error ? "Not known." : "Asking both clusters …")}
    </section>`;
}
