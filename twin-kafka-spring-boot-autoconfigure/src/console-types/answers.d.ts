// What ConsoleEndpoint answers. An absent figure is not known.
interface State {
  application: string;
  actions: boolean;
  moves: boolean;
  showsRecords: boolean;
  health: "OK" | "WATCH" | "ACT" | "UNKNOWN";
  ageMillis: number;
  stale: boolean;
  clusters: { side: string; alias: string; bootstrapServers: string; reachable: boolean }[];
  routes: RouteRow[];
  findings: Finding[];
  switchover?: SwitchoverStatus;
}

interface RouteRow {
  id: string;
  from: string;
  to: string;
  state: string;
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

interface MoveStatus {
  groups: {
    route: string;
    group: string;
    state: "NOT_READY" | "RUNNING" | "READY" | "ON_TARGET" | "IGNORED";
    topics: string[];
    reason?: string;
  }[];
  problems: string[];
  warnings: string[];
  errors: string[];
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

interface SwitchoverStatus {
  name: string;
  activeCluster?: string;
  standbyCluster?: string;
  epoch: number;
  confirmed: boolean;
  phase: string;
  instances: { id: string; application: string; epoch: number; phase: string }[];
  lastCallOff?: string;
  warnings: string[];
}

interface MoveResult {
  outcome: "MOVED" | "ALREADY_ACTIVE" | "POSSIBLE" | "REFUSED" | "CALLED_OFF" | "INCOMPLETE";
  reasons: string[];
  warnings: string[];
}

/** What each screen is drawn from. */
interface View {
  state: State;
  id: string;
  /** Why the server did not answer. */
  lost: string | null;
  search: string;
  onSearch(text: string): void;
  redraw(): void;
}
