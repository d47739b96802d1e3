// Small helpers for the document. Names from the data only ever become text nodes.

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, { style, ...properties }, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.style, style);
  node.append(...children);
  return node;
}

/** Leaves a text alone that has not changed, since a new node would swallow a click on the old one. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
