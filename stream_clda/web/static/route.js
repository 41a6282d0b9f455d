// The address holds all of a view: #/page/id?option=value.

/** These follow the reader from page to page: a past moment, and a replay's number. */
const CONTEXT = ["at", "run"];

export function currentRoute() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const [page, id] = path.split("/");
  return { page: page || "now", id, path, options: Object.fromEntries(new URLSearchParams(query)) };
}

export function context() {
  const { options } = currentRoute();
  return Object.fromEntries(CONTEXT.map((name) => [name, options[name]]));
}

export function withQuery(path, options) {
  const given = Object.entries(options).filter(([, value]) => (value ?? null) !== null);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const link = (path, options = {}) => withQuery(`#/${path}`, { ...context(), ...options });

/** This view with some options changed. Null removes one. */
export function changed(options) {
  const route = currentRoute();
  return link(route.path, { ...route.options, ...options });
}

export function go(address) {
  location.hash = address;
}

/** Change options without a step in the browser's history. */
export const adjust = (options) => location.replace(changed(options));

export const refresh = () => dispatchEvent(new Event("refresh"));
