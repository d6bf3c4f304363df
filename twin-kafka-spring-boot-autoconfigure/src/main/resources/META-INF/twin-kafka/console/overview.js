// Is all well, what is behind, and what do I do?
import { html, nothing } from "./lit-html.js";
import { button, confirm, order, showButton, whyNoActions } from "./dialog.js";
import {
  answerBadge,
  badge,
  count,
  duration,
  empty,
  link,
  links,
  matches,
  nameLinks,
  plural,
  prose,
  rate,
  stateBadge,
} from "./parts.js";

const TONES = { OK: "good", ACT: "bad", WATCH: "warn", NOTE: "plain", UNKNOWN: "plain" };
const MAX_FINDINGS = 20;
const MAX_ROUTES = 3;

/** @param {View} screen */
export function overview(screen) {
  const { state } = screen;
  const problems = state.findings.filter((finding) => finding.severity !== "NOTE");
  const notes = state.findings.filter((finding) => finding.severity === "NOTE");
  return html`${verdict(screen, problems.length)} ${findings(screen, problems)}
    <section>
      <header>
        <h2>Clusters and routes</h2>
        <span class="muted">Rate and lag are the fleet's, in source offsets</span>
      </header>
      ${map(screen)}
    </section>
    ${notes.length
      ? html`<details>
          <summary>Notices (${notes.length})</summary>
          ${findings(screen, notes)}
        </details>`
      : nothing}`;
}

/**
 * @param {View} screen
 * @param {number} problems
 */
function verdict({ state, lost }, problems) {
  const health = lost ? "UNKNOWN" : state.health;
  const idle = health === "OK" && state.stopped.length > 0;
  const things = problems === 1 ? "One thing" : `${problems} things`;
  const title = {
    OK: idle ? "The routes are well, and not every application runs" : "All is well",
    ACT: `${things} to deal with`,
    WATCH: `${things} to watch`,
    UNKNOWN: "Not known yet",
  }[health];
  const behind = state.routes.filter((route) => route.lag).sort((one, other) => (other.lag ?? 0) - (one.lag ?? 0))[0];
  const running = state.routes.filter((route) => route.state === "RUNNING").length;
  const known = state.routes.every((route) => route.lag != null);
  return html`<section class="verdict ${idle ? "plain" : TONES[health]}">
    <h1>${lost ? "Not known" : title}</h1>
    <p>
      ${running} of ${state.routes.length} routes running.
      ${behind
        ? html`Furthest behind: ${link("routes", behind.id)}, by
          ${plural(behind.lag ?? 0, "offset")}${behind.secondsLeft
            ? `, with about ${duration(behind.secondsLeft)} left`
            : ""}.`
        : known
          ? "Nothing is behind."
          : nothing}
    </p>
    ${state.stranded.length
      ? html`<p>
          Cut off with their cluster: ${nameLinks(state.stranded)}. Open one to see what a forced move would cost.
        </p>`
      : nothing}
    ${state.stopped.length ? html`<p>No instance is running of ${nameLinks(state.stopped)}.</p>` : nothing}
  </section>`;
}

/**
 * @param {View} screen
 * @param {Finding[]} all
 */
export const findings = (screen, all) =>
  html`${all.slice(0, MAX_FINDINGS).map(
    (finding) =>
      html`<article class="finding ${TONES[finding.severity]}">
        <h3>
          ${finding.title}
          ${finding.routes.length
            ? html`<span class="muted">in</span> ${links("routes", finding.routes, MAX_ROUTES)}`
            : nothing}
        </h3>
        ${finding.record ? html`<code>${finding.record}</code>` : nothing}
        <p>${prose(finding.cause)}</p>
        ${finding.cure ? html`<p class="cure">${finding.cure}</p>` : nothing}
        ${finding.record ? blockedActions(screen, finding.routes[0], finding.record) : nothing}
      </article>`,
  )}
  ${all.length > MAX_FINDINGS ? empty(`And ${all.length - MAX_FINDINGS} more, on their routes' pages.`) : nothing}`;

/**
 * @param {View} screen
 * @param {string} route
 * @param {string} record
 */
function blockedActions(screen, route, record) {
  const skip = () =>
    confirm({
      title: `Skip ${record}?`,
      text: "This one record will not reach the target. It is counted, and stays on the source.",
      fields: [{ name: "to", label: "Keep it in a dead-letter topic (optional)", placeholder: "orders.skipped" }],
      button: "Skip the record",
      run: ({ to }) => order("skip", { route, records: record, to }),
    });
  const row = screen.state.routes.find((each) => each.id === route);
  return html`<div class="buttons">
    ${showButton(screen, route, record)}${button("Skip", whyNoActions(screen, row), skip)}
  </div>`;
}

/** One row for each pair of clusters, with their routes between them. @param {View} screen */
function map({ state, search }) {
  const order = state.clusters.map((cluster) => cluster.side);
  /** @type {Map<string, RouteRow[]>} */
  const pairs = new Map();
  for (const route of state.routes.filter((each) => matches(search, each.id, each.from, each.to))) {
    const pair = [route.from, route.to]
      .sort((one, other) => order.indexOf(one) - order.indexOf(other) || one.localeCompare(other))
      .join(" ");
    pairs.set(pair, [...(pairs.get(pair) ?? []), route]);
  }
  if (pairs.size === 0) return empty(search ? "No route matches." : "This application declares no route.");
  return [...pairs].map(([pair, routes]) => {
    const [left, right] = pair.split(" ");
    return html`<div class="pair">
      ${cluster(state, left)}
      <div class="lanes">${routes.map((route) => lane(route, route.from === left))}</div>
      ${cluster(state, right)}
    </div>`;
  });
}

/**
 * @param {State} state
 * @param {string} name
 */
function cluster(state, name) {
  const known = state.clusters.find((each) => each.side === name);

  return html`<div class="cluster">
    <strong>${known?.alias ?? name}</strong>
    <span class="muted">${known?.bootstrapServers}</span>
    <span>${answerBadge(state, name)}</span>
  </div>`;
}

/**
 * @param {RouteRow} route
 * @param {boolean} forward
 */
export const lane = (route, forward) =>
  html`<a
    class="lane ${route.state.toLowerCase()} ${forward ? "forward" : "backward"}"
    href="#/routes/${encodeURIComponent(route.id)}"
  >
    <span class="name"
      ><strong>${route.id}</strong> ${stateBadge(route.state)}
      ${isThrottled(route) ? badge("Throttled", "warn") : nothing}</span
    >
    <span class="arrow" role="img" aria-label="from ${route.from} to ${route.to}"></span>
    <span class="figures">
      <span class="direction">${route.from} → ${route.to}</span>
      ${route.topics == null ? nothing : html`<span>${plural(route.topics, "topic")}</span>`}
      <span>Rate <b>${rate(route.rate)}</b></span>
      <span>Lag <b>${count(route.lag)}</b></span>
      ${route.secondsLeft ? html`<span><b>${duration(route.secondsLeft)}</b> left</span>` : nothing}
    </span>
  </a>`;

/** @param {RouteRow} route */
const isThrottled = (route) => route.standing.length > Number(route.paused);
