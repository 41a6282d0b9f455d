// Answers come from the server or, in a report, from the file itself.

import { context, withQuery } from "./route.js";

const embedded = JSON.parse(document.getElementById("answers")?.textContent ?? "null");

export const isReport = embedded !== null;

export async function get(path, options = {}) {
  if (!isReport) return request(withQuery(`api/${path}`, { ...context(), ...options }));
  const answer = embedded[withQuery(path, options)];
  if (typeof answer === "string") return get(answer);
  if (answer === undefined) throw new Error("The report does not hold this view.");
  if (answer.curve) answer.curve.windows = embedded["curve-windows"]; // held only once
  return answer;
}

export function send(path, body, method = "POST") {
  return request(withQuery(`api/${path}`, context()), {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
}

async function request(address, options) {
  const url = new URL(address, location.origin + location.pathname);
  const response = await fetch(url, options).catch(() => {
    throw Object.assign(new Error("The server cannot be reached."), { unreachable: true });
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(detail);
}
