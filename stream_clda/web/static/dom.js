// Builds elements, and updates a page in place. Strings only ever become text nodes.

const SVG_TAGS = new Set(["svg", "path", "rect"]);
const assigned = new WeakMap(); // the properties that `h` set on each element

/** `h("a.big", {href}, "text")`. Handlers and `spec` are properties; the rest are attributes. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag || "div");
  const properties = {};
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on") || name === "spec") properties[name] = value;
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  assigned.set(Object.assign(element, properties), properties);
  element.append(...flatten(children));
  return element;
}

const isShown = (value) => value !== null && value !== undefined && value !== false;
const flatten = (children) => [children].flat(Infinity).filter(isShown);

/** Make `parent` hold `children`, keeping focus, scroll, open sections, typing and zoom. */
export function patch(parent, children) {
  const wanted = flatten(children);
  const wantedKeys = new Set(wanted.map(keyOf));
  const spare = Map.groupBy([...parent.childNodes], keyOf);
  for (const [key, nodes] of spare) if (!wantedKeys.has(key)) nodes.forEach((n) => n.remove());
  const focused = document.activeElement;
  wanted.forEach((node, place) => {
    const kept = spare.get(keyOf(node))?.shift();
    if (kept) update(kept, node);
    const [placed, present] = [kept ?? node, parent.childNodes[place]];
    if (placed !== present) parent.insertBefore(placed, present ?? null);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  if (focused !== document.activeElement) focused.focus({ preventScroll: true }); // it was moved
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const [before, after] = [old, fresh].map(givenValue);
  copyAttributes(old, fresh);
  for (const name of Object.keys(assigned.get(old))) if (name !== "spec") old[name] = null;
  assigned.set(Object.assign(old, assigned.get(fresh)), assigned.get(fresh));
  if (!old.spec) patch(old, [...fresh.childNodes]); // a chart draws its own children
  const isTyping = old === document.activeElement && old.matches("[type=search], textarea");
  if (before !== after && !isTyping) old.value = after;
}

/** The value that the page gave a field, as opposed to what the reader has typed since. */
function givenValue(element) {
  if (element.matches("select")) return element.querySelector("[selected]")?.value;
  return element.matches("input, textarea") ? element.defaultValue : undefined;
}

function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

/** A submit handler that is given the form's fields. */
export const submitting = (act) => (event) => {
  event.preventDefault();
  act(Object.fromEntries(new FormData(event.target)));
};
