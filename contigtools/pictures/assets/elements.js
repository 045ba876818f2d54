const find = (selector) => document.querySelector(selector);
const findAll = (selector) => document.querySelectorAll(selector);

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function swatch(color) {
  const dot = element("span", { className: "swatch" });
  dot.style.background = color;
  return dot;
}

function svgElement(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function counted(count, thing) {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

// Tell the user what has just happened.
function say(text) {
  find(".status").textContent = find(".status").title = text;
}

// A click handler for which a double click is one click.
function once(action) {
  return (event) => {
    if (event.detail < 2) action();
  };
}
