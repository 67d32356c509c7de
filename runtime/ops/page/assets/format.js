// Numbers and times as people read them.

export const none = "–";

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n */
export const count = (n) => whole.format(n);

/** @param {number} n @param {string} noun */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} n */
export const compact = (n) => (n > 0 && n < 0.1 ? "<0.1" : short.format(Math.round(n * 10) / 10));

/** @param {number} share from 0 to 1 */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  const scaled = n / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {number} seconds @returns {string} */
export function duration(seconds) {
  if (seconds < 0) return `−${duration(-seconds)}`;
  if (seconds === 0) return "0s";
  if (seconds < 0.00001) return "<0.01ms";
  if (seconds < 0.9995) return `${Number((seconds * 1000).toFixed(seconds < 0.01 ? 2 : 0))}ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  const s = Math.round(seconds);
  const parts = [s / 86400, (s / 3600) % 24, (s / 60) % 60, s % 60].map((n, i) => `${Math.floor(n)}${"dhms"[i]}`);
  const first = parts.findIndex((part) => part[0] !== "0");
  return parts.slice(first, first + 2).filter((part) => part[0] !== "0").join(" ");
}

/** The seconds from one time to another. @param {string} from @param {string} to */
export const between = (from, to) => (Date.parse(to) - Date.parse(from)) / 1000;

/** @param {string} time @param {string} now */
export const since = (time, now) => duration(Math.max(0, between(time, now)));

/** @param {string | undefined} time @param {string} now */
export const ago = (time, now) => (!time ? none : between(time, now) < 1 ? "just now" : `${since(time, now)} ago`);

/** A time in UTC, with its date unless that is today's. @param {string | undefined} time @param {string} now */
export function clock(time, now) {
  if (!time) return none;
  const [date, rest] = new Date(time).toISOString().split("T");
  return `${new Date(now).toISOString().startsWith(date) ? "" : `${date} `}${rest.slice(0, 8)}`;
}
