// What ConsoleEndpoint answers. An absent figure is not known.
interface State {
  application: string;
  actions: boolean;
  moves: boolean;
  showsRecords: boolean;
  health: "OK" | "WATCH" | "ACT" | "UNKNOWN";
  ageMillis: number;
  stale: boolean;
  clusters: Cluster[];
  routes: RouteRow[];
  findings: Finding[];
  stranded: string[];
  stopped: string[];
}

interface Cluster {
  side: string;
  alias: string;
  bootstrapServers: string;
  reachable: boolean;
}

interface RouteRow {
  id: string;
  from: string;
  to: string;
  state: string;
  topics?: number;
  members?: number;
  lag?: number;
  rate?: number;
  secondsLeft?: number;
  paused: boolean;
  standing: string[];
  ownState: string;
  ownCounts: Record<"copied" | "filtered" | "looped" | "skipped" | "deadLettered", number>;
  deadLetterTopic?: string;
  ordersOff?: string;
}

interface Finding {
  severity: "ACT" | "WATCH" | "NOTE";
  routes: string[];
  title: string;
  cause: string;
  cure: string;
  record?: string;
}

interface Point {
  time: number;
  rate?: number;
  lag?: number;
}

interface Fleet {
  partitions: { topic: string; partition: number; position: number; lag: number; blocked: boolean; member?: string }[];
  members: { name: string; id: string; partitions: number; lag: number }[];
  history: { time: string; by: string; order: string }[];
}

interface RouteDetail {
  fleet?: Fleet;
  ownMembers: string[];
  fleetTrend: Point[];
  ownTrend: Point[];
}

interface Aged<T> {
  value?: T;
  ageMillis: number;
  error?: string;
}

interface WaitingLetters {
  topic: string;
  count: number;
  letters: { record: string; origin: string; time: string; cause: string }[];
}

interface RecordContent {
  timestamp: string;
  key?: string;
  headers: string[];
  value?: string;
  valueBytes: number;
  valueStart: string;
  thrown?: string;
}

interface OrderResult {
  message: string;
  acknowledged: string[];
  verdict: "OK" | "DATA_PROBLEM" | "INCOMPLETE";
}

interface MigrationPage {
  names?: Name[];
  unknown?: string;
  moves: Move[];
  survey: Aged<Survey>;
  requests: Asked[];
  retired: Record<string, string>;
}

interface Name {
  name: string;
  on?: string;
  state: "STRANDED" | "LOST" | "MOVING" | "STOPPED" | "NO_STANDBY" | "BLOCKED" | "UNCHECKED" | "CLEAR";
  targets: string[];
  moveCount: number;
  obstacles: string[];
  together: string[];
  instances: {
    id: string;
    application: string;
    phase: "IDLE" | "CHECKING" | "STOPPING_LISTENERS" | "HOLDING_SENDS";
    behind: boolean;
    outdated: boolean;
    problems: string[];
  }[];
  groups: string[];
  reads: string[];
  writes: string[];
  routes: string[];
}

interface Move {
  names: string[];
  to: string;
  time: string;
  by: string;
  forced: boolean;
  heldMillis?: number;
  phases: { phase: string; progress: "DONE" | "NOW" | "AHEAD" | "SKIPPED" | "FAILED" }[];
  reply?: Reply;
}

interface Reply {
  tone: "GOOD" | "WARN" | "BAD";
  headline: string;
  reasons: string[];
  warnings: string[];
}

interface Asked {
  request: {
    kind: "SWITCHOVER" | "HANDOVER" | "RETIRE";
    subjects: string[];
    dryRun: boolean;
    force: boolean;
    by: string;
  };
  time: string;
  progress: string;
  reply?: Reply;
}

interface Survey {
  groups: Group[];
  topics: Topic[];
  leaving?: string;
  leftToDo: Remnant[];
  problems: string[];
  gaps: string[];
}

interface Group {
  group: string;
  name?: string;
  state?: "NOT_READY" | "RUNNING" | "READY" | "ON_TARGET" | "IGNORED";
  on: string[];
  running: boolean;
  topics: string[];
  reason?: string;
}

interface Topic {
  topic: string;
  writtenOn: string[];
  unknownOn: string[];
}

interface Remnant {
  kind: string;
  subjects: string[];
  what: string;
  cure: string;
}

interface Found {
  hits: { kind: "NAME" | "ROUTE" | "TOPIC" | "GROUP"; id: string; route?: string; lag?: number }[];
  count: number;
  complete: boolean;
}

/** What each screen is drawn from. */
interface View {
  state: State;
  id: string;
  /** Why the page is not up to date. */
  lost: string | null;
  search: string;

  redraw(): void;
}
