export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function notice(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
}

export const linkTo = (exercise) => `#${encodeURIComponent(exercise.name)}`;
