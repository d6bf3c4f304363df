// A chart of one figure over time: the fleet's and this instance's.
import uPlot from "./uPlot.esm.js";
import { count } from "./parts.js";

const HEIGHT = 190;
const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** @param {string} name */
const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(name);

/**
 * @param {Point[]} points
 * @param {"rate" | "lag"} figure
 * @returns {uPlot.AlignedData}
 */
const series = (points, figure) => [
  points.map((point) => point.time / 1000),
  points.map((point) => point[figure] ?? null),
];

class TrendChart extends HTMLElement {
  /** @type {uPlot | undefined} */
  #plot;
  #sizes = new ResizeObserver(() => this.#plot?.setSize({ width: this.clientWidth, height: HEIGHT }));

  /** @param {{detail: RouteDetail, figure: "rate" | "lag"}} value */
  set trend({ detail, figure }) {
    this.#plot ??= this.#create();
    this.#plot.setData(uPlot.join([series(detail.fleetTrend, figure), series(detail.ownTrend, figure)]));
  }

  connectedCallback() {
    this.#sizes.observe(this);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  #create() {
    const axis = { stroke: colour("--muted"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
    /** @type {uPlot.Series} */
    const line = { width: 2, points: { show: false }, value: (_, value) => (value == null ? "" : count(value)) };
    const clock = (/** @type {number} */ seconds) => new Date(seconds * 1000).toLocaleTimeString("en-GB");
    return new uPlot(
      {
        width: 300,
        height: HEIGHT,
        cursor: { drag: { x: false }, y: false },
        scales: { y: { range: (_, low, high) => [0, Math.max(4, (high ?? 0) * 1.1)] } },
        axes: [
          {
            ...axis,
            size: 30,
            space: 90,
            incrs: [1, 5, 10, 15, 30, 60, 120, 300, 600],
            values: (_, ticks) => ticks.map(clock),
          },
          { ...axis, size: 48, values: (_, ticks) => ticks.map((tick) => compact.format(tick)) },
        ],
        series: [
          { label: "Time", value: (_, value) => (value == null ? "" : clock(value)) },
          { ...line, label: "Fleet", stroke: colour("--accent"), fill: colour("--accent-soft") },
          { ...line, label: "This instance", stroke: colour("--second"), dash: [5, 4] },
        ],
      },
      [[], [], []],
      this,
    );
  }
}

customElements.define("trend-chart", TrendChart);
