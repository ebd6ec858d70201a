const PAUSE = 300, RETRY = 3000, OFFERED = 5;
const fields = [...document.querySelectorAll("fieldset")];
const boxes = [...document.querySelectorAll(".points, .comment")];
const shown = document.querySelector("[data-shown]")?.dataset.shown ?? "";
const status = document.getElementById("saving");
const unsaved = new Set();
let queue = Promise.resolve(), timer;

async function post(action, change) {
  let reply;
  try {
    reply = await fetch(`${action}?shown=${shown}`, { method: "POST", body: JSON.stringify(change) });
  } catch {}
  if (!reply || reply.status === 403) {
    throw Error("grade review has stopped. Copy what you typed, start it again, and open its new address.");
  }
  const state = await reply.json().catch(() => ({ error: `The server answered with error ${reply.status}.` }));
  if (state.error) throw Error(state.error);
  for (const [id, applies] of Object.entries(state)) {
    document.getElementById(id)?.toggleAttribute("hidden", !applies);
  }
}

function valuesOf(field) {
  return { points: field.querySelector(".points").value, comment: field.querySelector(".comment").value };
}

function report(text, hasFailed) {
  status.textContent = text;
  status.classList.toggle("failed", hasFailed);
}

async function saveNow() {
  let failure = "";
  for (const field of [...unsaved]) {
    const values = valuesOf(field), problem = field.querySelector(".problem");
    try {
      await post("save", { ...JSON.parse(field.dataset.target), ...values });
      if (JSON.stringify(values) === JSON.stringify(valuesOf(field))) unsaved.delete(field);
      problem.textContent = "";
      report("Saved.", false);
    } catch (error) {
      failure = problem.textContent = `Not saved: ${error.message}`;
    }
  }
  if (failure) {
    report("A change is not saved.", true);
    saveAfter(RETRY);
  }
}

// Changes are sent one at a time, so that an earlier one never replaces a later one.
function save() {
  clearTimeout(timer);
  return (queue = queue.then(saveNow));
}

function saveAfter(delay) {
  clearTimeout(timer);
  timer = setTimeout(save, delay);
}

function changed(field) {
  unsaved.add(field);
  report("Saving...", false);
  saveAfter(PAUSE);
  offer(field);
}

function offer(field) {
  const comment = field.querySelector(".comment"), points = field.querySelector(".points");
  const words = comment.value.toLowerCase().split(/\s+/);
  const fitting = JSON.parse(field.dataset.earlier).filter(
    ([text]) => text !== comment.value && words.every((word) => text.toLowerCase().includes(word)),
  );
  field.querySelector(".earlier").replaceChildren(...fitting.slice(0, OFFERED).map(([text, given]) => {
    const button = document.createElement("button");
    button.textContent = given === null ? text : `${text} (${given})`;
    button.tabIndex = -1;
    button.onmousedown = (event) => event.preventDefault(); // Safari would close the list first
    button.onclick = () => {
      comment.value = text;
      points.value ||= given ?? "";
      comment.focus();
      changed(field);
    };
    return button;
  }));
}

async function leaveFor(address) {
  await save();
  const [stuck] = unsaved;
  if (stuck) stuck.querySelector(".points").focus();
  else location.href = address;
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isComment = target.matches(".comment"), isOffer = target.matches(".earlier button");
  const isAtEnd = isComment && target.selectionStart === target.value.length;
  const first = target.closest("fieldset")?.querySelector(".earlier button");
  const shortcut = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === key && each.offsetParent,
  );
  if (key === "Enter" && !event.shiftKey && boxes.includes(target)) {
    const next = boxes[boxes.indexOf(target) + 1];
    if (next) next.focus();
    else if (shown) document.querySelector("[data-key=n]").click();
  } else if (key === "ArrowDown" && (isOffer || (isAtEnd && first))) {
    (isOffer ? target.nextSibling : first)?.focus();
  } else if (key === "ArrowUp" && isOffer) {
    (target.previousSibling ?? target.closest("fieldset").querySelector(".comment")).focus();
  } else if (key === "Escape" && (isComment || isOffer)) {
    target.closest("fieldset").querySelector(".points").focus();
  } else if (shortcut && !isComment) {
    shortcut.click();
  } else {
    return;
  }
  event.preventDefault();
}

for (const field of fields) {
  field.addEventListener("input", () => changed(field));
  field.addEventListener("change", save);
  field.addEventListener("focusin", () => field.querySelector(".earlier:empty") && offer(field));
  field.querySelector(".points").addEventListener("focus", (event) => event.target.select());
}
for (const link of document.querySelectorAll("header a, #students a, .group a, .exercises a")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    leaveFor(link.href);
  });
}
document.querySelector("[data-key=c]")?.addEventListener("click", async ({ currentTarget }) => {
  await save();
  post("confirm", JSON.parse(currentTarget.dataset.target)).then(
    () => report("Saved.", false),
    (error) => report(`Not saved: ${error.message}`, true),
  );
});
document.addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
if (shown) boxes[0].focus({ preventScroll: true });
