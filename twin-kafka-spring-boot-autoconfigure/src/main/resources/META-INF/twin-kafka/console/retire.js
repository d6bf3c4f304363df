// What still uses a cluster, and its retirement.
import { html, nothing } from "./lit-html.js";
import { button, confirm, whyNoActions } from "./dialog.js";
import { namesUnknown, remnants } from "./migration.js";
import { age, aliasOf, answerBadge, empty, prose } from "./parts.js";
import { begin, lines, requestCard, requestsOf, whyBusy, whyNoMoves } from "./requests.js";

const FIELDS = [
  { name: "quiet", label: "For how long no client may write or commit", value: "5m" },
  { name: "leave", label: "Topics to give up, with commas between them (optional)" },
];

/**
 * @param {View} screen
 * @param {MigrationPage | null} page
 */
export function retirePage(screen, page) {
  if (!page) return namesUnknown(page);
  const { state, id } = screen;
  const retired = Object.hasOwn(page.retired, id) ? page.retired[id] : null;
  const cluster = state.clusters.find((each) => each.side === id);
  if (!cluster && !retired) return empty(state.stale ? "Asking the clusters …" : "There is no such cluster.");
  const asked = requestsOf(page, "RETIRE", id);
  const [checksOff, movesOff] = [whyNoActions(screen) ?? whyBusy(asked), whyNoMoves(screen) ?? whyBusy(asked)];
  const alias = aliasOf(state, id);
  const force = !cluster?.reachable;
  /** @param {boolean} dryRun */
  const retire = (dryRun) => () =>
    confirm({
      title: dryRun ? `Could ${alias} be retired?` : `Retire ${alias}?`,
      text:
        (force
          ? "It does not answer, so only the names can be checked. What was never copied from it is lost, unless you keep its disks. "
          : "It is watched for clients first, and is refused while anything uses it. ") +
        (dryRun ? "Nothing is changed." : "Afterwards its routes end, and nothing connects to it."),
      fields: force ? [] : FIELDS,
      button: dryRun ? "Check" : "Retire it",
      danger: !dryRun,
      run: (fields) => begin({ what: "retire", subject: id, force, fields }, dryRun),
    });
  const undo = () =>
    confirm({
      title: `Undo the retirement of ${alias}?`,
      text: "Instances may connect to it again.",
      button: "Undo it",
      run: () => begin({ what: "undo", subject: id }),
    });
  return html`<header class="page">
      <h1>${alias}</h1>
      ${retired ? nothing : answerBadge(state, id)} <span class="muted">${cluster?.bootstrapServers}</span>
      <div class="buttons">
        ${retired
          ? button("Undo the retirement", movesOff, undo)
          : [
              button("Dry run", checksOff, retire(true)),
              button(force ? "Retire by force" : "Retire", movesOff, retire(false)),
            ]}
      </div>
    </header>
    ${asked.map(requestCard)} ${retired ? html`<p class="note plain">${prose(retired)}</p>` : inUse(page, id, force)}`;
}

/**
 * @param {MigrationPage} page
 * @param {string} side
 * @param {boolean} down
 */
function inUse(page, side, down) {
  const survey = page.survey.value;
  const listed = !down && survey?.leaving === side;
  const why = down
    ? "Not known, since it does not answer."
    : survey
      ? "The routes do not lead away from it, so only a dry run lists that."
      : page.survey.error
        ? "Not known."
        : "Asking the clusters …";
  return html`<section>
    <header>
      <h2>What still uses it</h2>
      ${age(page.survey)}
    </header>
    ${!listed
      ? empty(why)
      : survey.leftToDo.length
        ? remnants(survey.leftToDo)
        : empty(
            survey.gaps.length
              ? "Not known."
              : "Nothing was seen. A retirement also watches for clients that come now and then.",
          )}
    ${listed ? lines(survey.gaps, "plain") : nothing}
  </section>`;
}
