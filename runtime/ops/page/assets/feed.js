// Fetches the job's report.

const patienceMillis = 5000;

/** The token in the page's address, which a browser never sends by itself. A plus sign in it is no space. */
export const token = () => new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");

/** Go writes null both for a number that it lacks and for an empty list. @param {string} key @param {unknown} value */
const withoutNull = (key, value) => value ?? (key === "skew" || key === "watermarkAge" ? undefined : []);

/** @returns {Promise<Report>} */
export async function fetchReport() {
  const response = await fetch("status", {
    cache: "no-store",
    headers: token() ? { Authorization: `Bearer ${token()}` } : {},
    signal: AbortSignal.timeout(patienceMillis),
  });
  if (!response.ok) throw new Error(`${response.status} ${response.statusText}`);
  return JSON.parse(await response.text(), withoutNull);
}
