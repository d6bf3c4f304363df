// What the search at the top has found.
import { html, nothing } from "./lit-html.js";
import { count, empty, link, words } from "./parts.js";

/** @param {Found | null} found */
export const searchResults = (found) =>
  html`<section class="found" aria-label="Search results">
    ${found?.hits.map((hit) => html`<p><span class="muted">${words(hit.kind)}</span> ${linkOf(hit)}</p>`)}
    ${found && found.count > found.hits.length ? empty(`And ${count(found.count - found.hits.length)} more.`) : nothing}
    ${!found?.complete
      ? empty("Some topics or groups are not known yet.")
      : found.count
        ? nothing
        : empty("No name, route, topic or group matches.")}
  </section>`;

/** @param {Found["hits"][number]} hit */
const linkOf = ({ kind, id, route, lag }) =>
  kind === "TOPIC"
    ? html`<a href="#/routes/${encodeURIComponent(route ?? "")}/${encodeURIComponent(id)}">${id}</a>
        <span class="muted">in ${route}, lag ${count(lag)}</span>`
    : link({ NAME: "names", ROUTE: "routes", GROUP: "groups" }[kind], id);
