// One switchover name: where it is, what would stop its move, the move and the way back.
import { html, nothing } from "./lit-html.js";
import { button, whyNoActions } from "./dialog.js";
import { namesUnknown } from "./migration.js";
import { lane } from "./overview.js";
import { age, aliasOf, badge, empty, nameLinks, plural, some, table } from "./parts.js";
import {
  afterDryRun,
  dryRun,
  forceButtons,
  lastMoves,
  lines,
  moveCard,
  requestCard,
  requestsOf,
  whyBusy,
  whyNoMoves,
} from "./requests.js";

const DOING = {
  IDLE: "Works as usual",
  CHECKING: "Has checked the other cluster",
  STOPPING_LISTENERS: "Has stopped its listeners",
  HOLDING_SENDS: "Holds its sends",
};

/**
 * @param {View} screen
 * @param {MigrationPage | null} page
 */
export function namePage(screen, page) {
  if (!page?.names) return namesUnknown(page);
  const name = page.names.find((each) => each.name === screen.id);
  if (!name) return empty("There is no such name.");
  const asked = requestsOf(page, "SWITCHOVER", name.name);
  const last = page.moves.at(0);
  // An earlier move says nothing about a cluster that has died since.
  const outdated = name.state === "STRANDED" && !(last?.forced && last.reply?.tone !== "WARN");
  const routes = screen.state.routes.filter((route) => name.routes.includes(route.id));
  return html`<header class="page">
      <h1>${name.name}</h1>
      <span class="muted">${plural(name.instances.length, "instance")}, ${plural(name.moveCount, "move")} so far</span>
      <div class="buttons">${name.targets.map((to) => actions(screen, name, to, asked))}</div>
    </header>
    ${verdict(screen, name)} ${asked.map(requestCard)}
    ${last && !outdated && !asked.some((each) => !each.request.dryRun) ? moveCard(last) : nothing}
    ${name.together.length
      ? html`<section>
          <h2>What must move with it</h2>
          <p>
            ${nameLinks(name.together)}. They share a group or a compacted topic with it, so the buttons move them all
            as one.
          </p>
        </section>`
      : nothing}
    ${["BLOCKED", "CLEAR", "UNCHECKED"].includes(name.state)
      ? html`<section>
          <header>
            <h2>What would stop its move${name.together.length ? " by itself" : ""}</h2>
            ${age(page.survey)}
          </header>
          ${lines(name.obstacles, "warn")}
          ${name.state === "BLOCKED"
            ? nothing
            : empty(
                name.state === "CLEAR"
                  ? "Nothing in its routes, topics and groups. A dry run also asks its instances."
                  : "Not checked yet. A dry run checks now.",
              )}
        </section>`
      : nothing}
    <div class="columns">
      <section>
        <h2>What moves</h2>
        <dl>
          ${Object.entries({ Groups: name.groups, Reads: name.reads, Writes: name.writes }).map(
            ([label, all]) =>
              html`<dt>${label}</dt>
                <dd>${some(all, 30) || (name.instances.length ? "none" : "not known")}</dd>`,
          )}
        </dl>
      </section>
      <section>
        <h2>The way there and back</h2>
        <p class="muted">
          The way back is the same move in the other direction, at any time. It needs a route each way.
        </p>
        <div class="lanes plain-lanes">${routes.map((route) => lane(route, true))}</div>
        ${routes.length || !name.instances.length
          ? nothing
          : empty("No route that is declared here copies its topics. A dry run also finds those that run elsewhere.")}
      </section>
    </div>
    <section>
      <h2>Instances</h2>
      ${table(
        ["Application", "Instance", "State"],
        name.instances,
        (each) => [
          each.application,
          each.id,
          html`<span
            >${each.behind
              ? badge("Has yet to follow the last move", "warn")
              : name.state === "STRANDED"
                ? "Waits for its cluster"
                : DOING[each.phase]}
            ${each.outdated ? badge("Older release", "warn") : nothing} ${each.problems.join(" ")}</span
          >`,
        ],
        "No instance with this name is running.",
      )}
    </section>
    ${lastMoves(page.moves)}`;
}

/**
 * @param {View} screen
 * @param {Name} name
 */
function verdict({ state, lost }, name) {
  const on = aliasOf(state, name.on ?? "");
  const silent = state.clusters
    .filter((each) => !each.reachable)
    .map((each) => each.alias)
    .join(" and ");
  const running = ["good", `The ${on} cluster is active`, "Every cluster answers."];
  const [tone, title, text] = {
    STRANDED: [
      "bad",
      `The active cluster, ${on}, does not answer`,
      "A planned move needs both clusters. If it will not be back soon, see what a force would strand and repeat.",
    ],
    LOST: [
      "bad",
      "Its active cluster is none of those that answer",
      "Its instances hold their sends. A force names the cluster that they are to use.",
    ],
    MOVING: ["accent", "It is moving", "The move happens whole, or is called off."],
    STOPPED: [
      "warn",
      `The ${on} cluster is active, and no instance runs`,
      "A planned move needs a running instance. A force only changes where the next one starts.",
    ],
    NO_STANDBY: [
      "warn",
      `The ${on} cluster is active`,
      `The standby, ${silent}, does not answer. The applications work on, and cannot move until it is back.`,
    ],
    BLOCKED: running,
    UNCHECKED: running,
    CLEAR: running,
  }[name.state];
  return html`<section class="verdict ${lost ? "plain" : tone}">
    <h2>${title}</h2>
    <p>${text}</p>
  </section>`;
}

/**
 * @param {View} screen
 * @param {Name} name
 * @param {string} to
 * @param {Asked[]} asked
 */
function actions(screen, name, to, asked) {
  const all = [name.name, ...name.together].sort();
  const target = aliasOf(screen.state, to);
  const which = `${some(all, 5)} to ${target}`;
  const busy = name.state === "MOVING" ? "A move is under way." : whyBusy(asked);
  const [checksOff, movesOff] = [whyNoActions(screen) ?? busy, whyNoMoves(screen) ?? busy];
  /** @type {import("./requests.js").Ask} */
  const planned = { what: "switchover", subject: all.join(), to };
  const [force, rehearse] = forceButtons(
    screen,
    all,
    to,
    busy,
    name.targets.length > 1 ? `Force to ${target}` : "Force",
  );
  if (name.state === "STRANDED" || name.state === "LOST") return [force, rehearse];
  const back = name.moveCount > 0 && to === screen.state.clusters[0]?.side;
  const text =
    "Every instance stops its listeners, holds its sends for a moment, and goes on there. If that cannot be done safely, it is called off.";
  return [
    button(name.targets.length > 1 ? `Dry run to ${target}` : "Dry run", checksOff, () =>
      dryRun(`Dry run: move ${which}`, planned),
    ),
    force,
    button(
      `Move ${back ? "back " : ""}to ${target}`,
      movesOff,
      () => afterDryRun({ title: `Move ${which}?`, text, button: "Move" }, planned),
      back || name.state === "STOPPED" || name.state === "NO_STANDBY" ? "" : "primary",
    ),
  ];
}
