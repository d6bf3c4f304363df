// One route: its figures, topics, partitions, instances and orders.
import { html, nothing } from "./lit-html.js";
import "./chart.js";
import { button, confirm, order, whyNoActions } from "./dialog.js";
import { findings } from "./overview.js";
import { badge, count, duration, empty, matches, rate, stateBadge, table, time, words } from "./parts.js";

/**
 * @param {View} screen
 * @param {RouteDetail | null} detail
 */
export function routePage(screen, detail) {
  const route = screen.state.routes.find((each) => each.id === screen.id);
  if (!route) return empty("There is no such route.");
  const counts = route.ownCounts;
  return html`<header class="page">
      <h1>${route.id}</h1>
      ${stateBadge(route.state)}
      <span class="muted">${route.from} → ${route.to}</span>
      <div class="buttons">${actions(screen, route)}</div>
    </header>
    ${findings(
      screen,
      screen.state.findings.filter((finding) => finding.routes.includes(route.id)),
    )}
    ${screen.search && detail?.fleet ? topicTables(screen, detail.fleet) : nothing}
    <div class="columns">
      <section>
        <h2>The fleet</h2>
        ${tiles({
          Lag: count(route.lag),
          Rate: rate(route.rate),
          "Time left": timeLeft(route),
          Consumers: count(route.members),
        })}
      </section>
      <section>
        <h2>This instance <span class="muted">${words(route.ownState).toLowerCase()}; counts since its start</span></h2>
        ${tiles({
          Copied: count(counts.copied),
          "Filtered or looped": count(counts.filtered + counts.looped),
          Skipped: count(counts.skipped),
          "Dead-lettered": count(counts.deadLettered),
        })}
      </section>
    </div>
    ${detail
      ? html`<div class="columns">
          <section>
            <h2>Lag <span class="muted">in source offsets</span></h2>
            <trend-chart .trend=${{ detail, figure: "lag" }}></trend-chart>
          </section>
          <section>
            <h2>Rate <span class="muted">each second</span></h2>
            <trend-chart .trend=${{ detail, figure: "rate" }}></trend-chart>
          </section>
        </div>`
      : nothing}
    ${detail?.fleet
      ? [fleetTables(detail.fleet, detail.ownMembers), screen.search ? nothing : topicTables(screen, detail.fleet)]
      : empty("The source has not told of the fleet lately.")}`;
}

/** @param {RouteRow} route */
function timeLeft({ lag, rate, secondsLeft, paused }) {
  if (lag == null) return "unknown";
  if (paused && lag > 0) return "paused";
  if (lag <= 2 * (rate ?? 0)) return "caught up";
  return secondsLeft == null ? "unknown" : duration(secondsLeft);
}

/** @param {Record<string, string>} figures */
const tiles = (figures) =>
  html`<dl class="tiles">
    ${Object.entries(figures).map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;

/**
 * @param {View} screen
 * @param {RouteRow} route
 */
function actions(screen, { id, paused, ...rest }) {
  const off = whyNoActions(screen, { id, paused, ...rest });
  const toggle = () =>
    confirm({
      title: `${paused ? "Resume" : "Pause"} ${id}?`,
      text: paused
        ? "Every instance goes on from where it stands."
        : "Every instance stops reading until it is resumed, also after a restart.",
      button: paused ? "Resume" : "Pause",
      run: () => order(paused ? "resume" : "pause", { route: id }),
    });
  const throttle = () =>
    confirm({
      title: `Throttle ${id}?`,
      text: "The limit holds for each instance until it is lifted, also after a restart.",
      fields: [{ name: "rate", label: "Bytes each second, or off", placeholder: "10MB" }],
      button: "Set the limit",
      run: ({ rate }) => order("throttle", { route: id, rate }),
    });
  return [button("Throttle", off, throttle), button(paused ? "Resume" : "Pause", off, toggle, paused ? "primary" : "")];
}

/** @param {Fleet} fleet
 * @param {string[]} ownMembers
 */
function fleetTables(fleet, ownMembers) {
  return html`<div class="columns">
    <section>
      <h2>Instances</h2>
      ${table(
        ["Consumer", "#Partitions", "#Lag"],
        fleet.members,
        (member) => [
          html`${member.name} ${ownMembers.includes(member.id) ? badge("This instance", "accent") : nothing}`,
          member.partitions,
          count(member.lag),
        ],
        "Its group has no members.",
      )}
    </section>
    <section>
      <h2>Latest orders</h2>
      ${table(
        ["Order", "By", "Time"],
        fleet.history.slice(0, 8),
        (given) => [html`<code>${given.order}</code>`, given.by, time(given.time)],
        "None has been given.",
      )}
    </section>
  </div>`;
}

/**
 * @param {View} screen
 * @param {Fleet} fleet
 */
function topicTables(screen, fleet) {
  const byLag = (/** @type {{lag: number}} */ one, /** @type {{lag: number}} */ other) => other.lag - one.lag;
  const partitions = fleet.partitions.filter((each) =>
    matches(screen.search, `${each.topic}-${each.partition}`, each.member),
  );
  /** @type {Map<string, {name: string, partitions: number, lag: number}>} */
  const topics = new Map();
  for (const { topic, lag } of partitions) {
    const sum = topics.get(topic) ?? { name: topic, partitions: 0, lag: 0 };
    topics.set(topic, { name: topic, partitions: sum.partitions + 1, lag: sum.lag + lag });
  }
  return html`<section>
    <header>
      <h2>Topics and partitions</h2>
      <span class="muted">The fleet's, furthest behind first</span>
    </header>
    <div class="columns narrow-first">
      <div class="scrolls" tabindex="0">
        ${table(
          ["Topic", "#Partitions", "#Lag"],
          [...topics.values()].sort(byLag),
          (topic) => [topic.name, topic.partitions, count(topic.lag)],
          "No topic matches.",
        )}
      </div>
      <div class="scrolls" tabindex="0">
        ${table(
          ["Partition", "Consumer", "#Position", "#Lag"],
          partitions.sort(byLag),
          ({ topic, partition, member, position, lag, blocked }) => [
            html`${topic}-${partition} ${blocked ? badge("Blocked", "bad") : nothing}`,
            member ?? "none",
            count(position),
            count(lag),
          ],
          "No partition matches.",
        )}
      </div>
    </div>
  </section>`;
}
