// Builds elements, and brings those on the page up to date in place.

/** @typedef {Record<string, string | number | undefined>} Attributes */

/** @param {string} namespace */
const builder = (namespace) =>
  /** @type {(selector: string, attributes?: Attributes, ...children: Child[]) => Element} */
  (selector, attributes = {}, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== undefined) element.setAttribute(name, String(value));
    }
    if (classes.length > 0) element.classList.add(...classes);
    append(element, children);
    return element;
  };

/** Makes an HTML element from a constant such as "td.number". */
export const h = builder("http://www.w3.org/1999/xhtml");

/** Makes an SVG element likewise. */
export const svg = builder("http://www.w3.org/2000/svg");

/** @param {Element} parent @param {Child} child */
function append(parent, child) {
  if (Array.isArray(child)) child.forEach((each) => append(parent, each));
  else if (child) parent.append(child);
}

/**
 * Makes the children of shown equal those of wanted, touching only what differs, so that scrolling and focus stay.
 * A card in which text is selected is left as it is.
 * @param {Element} shown @param {Element} wanted
 */
export function patch(shown, wanted) {
  const spare = [...shown.childNodes];
  const pairs = [...wanted.childNodes].map((node) => {
    const index = spare.findIndex((old) => identity(old) === identity(node));
    return { node, old: index < 0 ? undefined : spare.splice(index, 1)[0] };
  });
  spare.forEach((old) => old.remove());
  let next = shown.firstChild;
  for (const { node, old } of pairs) {
    if (old === next) next = next.nextSibling;
    else shown.insertBefore(old ?? node, next);
    if (old instanceof Element && node instanceof Element) update(old, node);
    else if (old && old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  }
}

/** @param {Node} node */
const identity = (node) => (node instanceof Element && node.id ? `#${node.id}` : node.nodeName);

/** @param {Element} shown @param {Element} wanted */
function update(shown, wanted) {
  const selection = getSelection();
  if (shown.classList.contains("card") && selection?.type === "Range" && selection.containsNode(shown, true)) {
    shown.classList.add("held");
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  patch(shown, wanted);
}
