// One picture of the estate: what is on each cluster, what lies between them, and what would stay behind.
import { html, nothing } from "./lit-html.js";
import { findings, lane } from "./overview.js";
import { age, aliasOf, answerBadge, empty, link, matches, plural, some } from "./parts.js";
import { forceButtons, lastMoves, lines, moveCard, requestCard, requestsOf, whyBusy } from "./requests.js";

/** How many of a kind show at first, so that both clusters fit on one screen. */
const MAX_OPEN = 18;
const MAX_CHIPS = 500;
const MAX_ROUTES = 12;

/** For each state of a name: its tone, and what is said of the names that are in it. */
const NAME_STATES = {
  STRANDED: ["bad", "Cut off"],
  LOST: ["bad", "On no known cluster"],
  MOVING: ["accent", "Moving"],
  STOPPED: ["warn", "No instance runs"],
  NO_STANDBY: ["plain", "Running, with no cluster to move to"],
  BLOCKED: ["warn", "Something would stop the move"],
  UNCHECKED: ["plain", "Not checked yet"],
  CLEAR: ["plain", "No obstacle found"],
};

/** @param {MigrationPage | null} page */
export const namesUnknown = (page) =>
  html`<section>
    ${empty(page?.unknown ? `The names are not known. ${page.unknown}` : "Asking the clusters …")}
  </section>`;

/**
 * @param {View} screen
 * @param {MigrationPage | null} page
 */
export function migrationPage(screen, page) {
  const { state } = screen;
  const down = state.findings.filter((finding) => finding.severity === "ACT");
  if (!page) return namesUnknown(page);
  const survey = page.survey.value;
  const between = html`<div class="lanes">
    ${state.routes.slice(0, MAX_ROUTES).map((route) => lane(route, route.from === state.clusters[0]?.side))}
    ${state.routes.length > MAX_ROUTES ? html`<a href="#/">All ${state.routes.length} routes</a>` : nothing}
  </div>`;
  const sites = state.clusters.map((cluster) => site(screen, page, cluster));
  const behind = survey?.leftToDo.filter((each) =>
    ["IDLE_GROUP", "UNCOPIED_TOPIC", "DEAD_LETTERS"].includes(each.kind),
  );
  return html`<header class="page">
      <h1>Migration</h1>
      <span>${page.names ? summary(state, page.names) : nothing}</span> ${age(page.survey, "Groups and writers as of")}
    </header>
    ${page.names ? nothing : namesUnknown(page)} ${findings(screen, down)} ${failover(screen, page)}
    ${page.moves.filter((move) => !move.reply).map(moveCard)}
    ${sites.length === 2
      ? html`<div class="estate">${sites[0]}${between}${sites[1]}</div>`
      : html`<div class="sites">${sites}</div>
          ${state.routes.length ? html`<section>${between}</section>` : nothing}`}
    ${Object.keys(page.retired).map((side) => html`<p class="note plain">${link("clusters", side)} is retired.</p>`)}
    ${survey?.leaving && behind?.length
      ? html`<section>
          <h2>What would stay behind on ${aliasOf(state, survey.leaving)}</h2>
          ${remnants(behind)}
        </section>`
      : nothing}
    ${survey ? lines(survey.gaps, "plain") : nothing} ${page.names ? lastMoves(page.moves) : nothing}`;
}

/**
 * @param {View} screen
 * @param {MigrationPage} page
 */
function failover(screen, page) {
  const stranded = page.names?.filter((name) => name.state === "STRANDED") ?? [];
  const asked = requestsOf(page, "SWITCHOVER").filter(({ request }) => request.force);
  if (stranded.length === 0) return nothing;
  const names = stranded.map((name) => name.name);
  return html`<section class="verdict bad">
      <h2>${plural(names.length, "name")} cut off</h2>
      <p>If their cluster will not be back soon, see what a force of them all would strand and repeat.</p>
      <div class="buttons">
        ${stranded[0].targets.map((to) =>
          forceButtons(screen, names, to, whyBusy(asked), `Force all to ${aliasOf(screen.state, to)}`),
        )}
      </div>
    </section>
    ${asked.map(requestCard)}`;
}

/** @param {Remnant[]} all */
export const remnants = (all) =>
  html`<ul class="lines warn">
    ${all.map(
      (each) =>
        html`<li>
          ${each.what}: <strong>${some(each.subjects, 20)}</strong>. <span class="cure">${each.cure}</span>
        </li>`,
    )}
  </ul>`;

/**
 * @param {State} state
 * @param {Name[]} names
 */
function summary(state, names) {
  if (names.length === 0) return "No application has run with twin-kafka.switchover.name yet.";
  return state.clusters
    .map((cluster) => `${plural(names.filter((name) => name.on === cluster.side).length, "name")} on ${cluster.alias}`)
    .join(", ");
}

/**
 * @param {string} label
 * @param {unknown[]} all
 */
function shelf(label, all) {
  const more = all.slice(MAX_OPEN, MAX_CHIPS);
  return all.length
    ? html`<h3>${label} <span class="muted">${all.length}</span></h3>
        <div class="chips">${all.slice(0, MAX_OPEN)}</div>
        ${more.length
          ? html`<details>
              <summary>And ${all.length - MAX_OPEN} more</summary>
              <div class="chips">${more}</div>
              ${all.length > MAX_CHIPS ? empty("Search finds the rest.") : nothing}
            </details>`
          : nothing}`
    : nothing;
}

/**
 * @param {View} screen
 * @param {MigrationPage} page
 * @param {Cluster} cluster
 */
function site({ state, search }, page, cluster) {
  const { side } = cluster;
  const names = page.names?.filter(
    (name) =>
      (name.on ?? state.clusters[0].side) === side &&
      matches(search, name.name, ...name.groups, ...name.reads, ...name.writes),
  );
  const survey = cluster.reachable ? page.survey.value : undefined;
  const groups =
    survey?.groups.filter((each) => !each.name && each.on.includes(side) && matches(search, each.group)) ?? [];
  const topics = survey?.topics.filter((each) => matches(search, each.topic)) ?? [];
  /** @param {Group} each */
  const group = (each) => link("groups", each.group, `chip ${each.state === "NOT_READY" ? "warn" : "plain"}`);
  /** @param {Topic} each */
  const topic = (each) =>
    html`<span class="chip plain"
      >${each.topic}${each.writtenOn.length > 1 ? html` <small>on both</small>` : nothing}</span
    >`;
  const others = [
    shelf("Other groups that run", groups.filter((each) => each.running).map(group)),
    shelf("Idle groups", groups.filter((each) => !each.running).map(group)),
    shelf("Topics being written", topics.filter((each) => each.writtenOn.includes(side)).map(topic)),
    shelf("Topics whose writers are not known", topics.filter((each) => each.unknownOn.includes(side)).map(topic)),
  ];
  return html`<section class="site" data-cluster=${side}>
    <header>
      <h2>${cluster.alias}</h2>
      ${answerBadge(state, side)} <a class="aside" href="#/clusters/${encodeURIComponent(side)}">What still uses it</a>
    </header>
    ${Object.entries(NAME_STATES).map(([key, [tone, label]]) =>
      shelf(
        `Names: ${label.charAt(0).toLowerCase()}${label.slice(1)}`,
        names?.filter((name) => name.state === key).map((name) => link("names", name.name, `chip name ${tone}`)) ?? [],
      ),
    )}
    ${names?.length === 0 ? empty(search ? "No name matches." : "No name is here.") : nothing}
    ${survey
      ? others
      : empty(
          cluster.reachable && !page.survey.error
            ? "Looking for other groups and writers …"
            : "Its groups and writers are not known.",
        )}
  </section>`;
}
