// The parts of status.Report that the page reads. Times are RFC 3339 text, and durations are seconds.

interface Report {
  job: string;
  phase: "starting" | "running" | "stopping";
  started: string;
  at: string;
  observed?: string;
  bounded: boolean;
  batch: boolean;
  sources: Source[];
  steps: Step[];
  sinks: Sink[];
  workers: unknown[];
  checkpoints: Checkpoints;
  memoryBytes: number;
  spilledBytes: number;
  cluster?: Cluster;
  summary: string;
  findings: Finding[];
  alerts: Alert[];
  history: Point[];
  redacted?: boolean;
}

interface Cluster {
  id: string;
  instance: string;
  instances: number;
  shards: number;
  owned?: Shard[];
}

interface Shard {
  number: number;
  epoch: number;
  phase: Report["phase"];
  checkpoint: number;
  firstGroup: number;
  lastGroup: number;
  partitions?: string[];
}

interface JobNode {
  name: string;
  kind: string;
  inputs: string[];
  rows: number;
  rate: number;
  load: number;
  pressure: "OK" | "LOW" | "HIGH" | "";
}

interface Source extends JobNode {
  table: boolean;
  loading: boolean;
  proctime: boolean;
  bound: number;
  watermark?: string;
  invalid: number;
  partitions: Partition[];
  skew?: number;
  invalidSamples: Sample[];
  elsewhere?: { shard: number; watermark?: string; heard?: string };
}

interface Partition {
  name: string;
  topic: string;
  number: number;
  state: "reading" | "caught up" | "idle" | "paused" | "unreachable" | "open transaction" | "finished";
  offset: number;
  watermark?: string;
  lag: number;
  behind: number;
  done: number;
  size: number;
  silentSince?: string;
  idleAt?: string;
  trouble?: string;
}

interface Step extends JobNode {
  watermark?: string;
  next?: string;
  stateBytes: number;
  entries: number;
  late: number;
  failed: number;
  backlog: number;
  worked: number;
  lateSamples: Sample[];
}

interface Sink extends JobNode {
  written: number;
  latency: number;
  lastWrite?: string;
  waitingSince?: string;
  trouble?: string;
  samples: Sample[];
}

interface Sample {
  at: string;
  where?: string;
  reason?: string;
  text: string;
}

interface Checkpoints {
  enabled: boolean;
  completed: number;
  failures: number;
  failing: number;
  tolerable: number;
  pendingSince?: string;
  recent: { number: number; finished: string; pause: number; duration: number; bytes: number; timeouts: number }[];
}

interface Finding {
  level: "problem" | "warning" | "note";
  code: string;
  subject: string;
  text: string;
  advice: string;
}

interface Alert {
  name: string;
  firing: boolean;
  since?: string;
  text?: string;
}

interface Point {
  at: string;
  events: number;
  rows: number;
  late: number;
  invalid: number;
  lag: number;
  watermarkAge?: number;
  stateBytes: number;
  load: number;
}

/** What h takes as a child. Text is never parsed, and false and undefined are left out. */
type Child = Node | string | false | undefined | Child[];

/** How good or bad something is. Each has a colour and a sign of its own. */
type Tone = "good" | "active" | "quiet" | "note" | "warning" | "problem";
