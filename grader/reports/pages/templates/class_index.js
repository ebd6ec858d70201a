// Every row is in the page, but only the first few that match are laid out: thousands stay quick.
const FIRST_ROWS = 500;
const table = document.getElementById("students");
const box = table.parentElement;
const search = document.getElementById("search");
const more = document.getElementById("more");
const narrowed = document.getElementById("narrowed");
const headers = [...table.tHead.rows[0].cells];
const links = [...document.querySelectorAll("[data-rows]")];
const folds = [...document.querySelectorAll("details")];
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const notes = headers.findIndex(header => header.matches(".notes"));
const rows = [...table.tBodies[0].rows].map((element, place) => {
  const cells = [...element.cells].map(cell => cell.textContent);
  return { element, place, cells, words: plain([cells[0], cells[1], cells[notes]].join(" ")) };
});

// The tab keeps the view, for when the instructor comes back from a student's page.
const view = { search: "", link: -1, label: "", column: 0, sign: 1, all: false, ...recall() };

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(location.pathname));
  } catch {
    return {}; // the browser allows no storage
  }
}

function remember() {
  const place = { open: folds.map(fold => fold.open), scroll: [box.scrollLeft, box.scrollTop] };
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify({ ...view, ...place }));
  } catch {}
}

function sorted() {
  const header = headers[view.column] ?? headers[(view.column = 0)];
  const number = text => (text === "" ? -1 : Number(text));
  const compare = header.matches(".number") ? (a, b) => number(a) - number(b) : collator.compare;
  headers.forEach(each => each.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", view.sign > 0 ? "ascending" : "descending");
  return [...rows].sort((a, b) => view.sign * compare(a.cells[view.column], b.cells[view.column]));
}

function show(change) {
  Object.assign(view, change);
  // A later run may have written other links.
  const link = links[view.link]?.dataset.label === view.label ? links[view.link] : null;
  const bits = link && BigInt(`0x${link.dataset.rows}`);
  const wanted = plain(view.search).split(/\s+/);
  const found = sorted()
    .filter(row => !link || (bits >> BigInt(row.place)) & 1n)
    .filter(row => wanted.every(word => row.words.includes(word)));
  const most = view.all ? Infinity : FIRST_ROWS;
  table.tBodies[0].replaceChildren(...found.slice(0, most).map(row => row.element));
  if (search.value !== view.search) search.value = view.search;
  narrowed.hidden = !link;
  narrowed.firstChild.textContent = `${view.label}.`;
  more.hidden = found.length <= most;
  document.getElementById("count").textContent =
    `${found.length} of ${rows.length}` + (more.hidden ? "" : `; the first ${most} are shown`);
}

function showFromTheTop(change) {
  show(change);
  box.scrollTop = 0;
}

headers.forEach((header, column) => {
  header.onclick = () => showFromTheTop({ column, sign: view.column === column ? -view.sign : 1 });
});
links.forEach((each, link) => {
  each.onclick = () => showFromTheTop({ link, label: each.dataset.label, search: "" });
});
narrowed.lastChild.onclick = () => showFromTheTop({ link: -1 });
search.oninput = () => showFromTheTop({ search: search.value });
more.onclick = () => show({ all: true });
addEventListener("pagehide", remember);

if (view.open?.length === folds.length) folds.forEach((fold, n) => (fold.open = view.open[n]));
show();
box.scrollTo(...(view.scroll ?? [0, 0]));
