// Every row is in the page, but only the first few that match are laid out: thousands stay quick.
const FIRST_ROWS = 500;
const table = document.getElementById("students");
const search = document.getElementById("search");
const more = document.getElementById("more");
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...table.tBodies[0].rows].map(element => {
  const cells = [...element.cells].map(cell => cell.textContent);
  return { element, cells, words: plain([cells[0], cells[1], cells.at(-1)].join(" ")) };
});
let most = FIRST_ROWS;

function show() {
  const wanted = plain(search.value).split(/\s+/);
  const found = rows.filter(row => wanted.every(word => row.words.includes(word)));
  table.tBodies[0].replaceChildren(...found.slice(0, most).map(row => row.element));
  more.hidden = found.length <= most;
  document.getElementById("count").textContent =
    `${found.length} of ${rows.length}` + (more.hidden ? "" : `; the first ${most} are shown`);
}

function sortBy(header, column) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const number = text => (text === "" ? -1 : Number(text));
  const compare = header.matches(".number") ? (a, b) => number(a) - number(b) : collator.compare;
  rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
  headers.forEach(each => each.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  show();
}

headers.forEach((header, column) => header.addEventListener("click", () => sortBy(header, column)));
search.addEventListener("input", show);
more.addEventListener("click", () => {
  most = Infinity;
  show();
});
show();
