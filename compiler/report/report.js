// Searches, sorts and pages the summary. Only the rows of one page are ever in the document.
"use strict";
(() => {
  const list = document.getElementById("rows");
  if (!list) return;
  const [table, search, shown, previous, next] =
    ["values", "search", "shown", "previous", "next"].map((id) => document.getElementById(id));
  const body = table.tBodies[0];
  const pageRows = body.rows.length;
  const template = body.rows[0];
  const headings = [...table.tHead.rows[0].cells];
  const all = JSON.parse(list.textContent).map(
    ([name, label, numbers, doubtful]) => ({name, label, numbers, doubtful}));
  let sorted = all;
  let matches = all;
  let first = 0;

  function rowFor({name, label, numbers, doubtful}) {
    const row = template.cloneNode(true);
    row.className = doubtful ? "doubtful" : "";
    row.querySelector(".name").textContent = name;
    row.querySelector(".label").textContent = label;
    numbers.split(" ").forEach((number, k) => { row.cells[k + 1].textContent = number; });
    return row;
  }

  function show(start) {
    first = start;
    const page = matches.slice(first, first + pageRows);
    const [from, to, total] =
      [first + 1, first + page.length, matches.length].map((n) => n.toLocaleString("en"));
    body.replaceChildren(...page.map(rowFor));
    shown.textContent = page.length ? `${from}–${to} of ${total}` : "Nothing matches";
    previous.disabled = first === 0;
    next.disabled = first + pageRows >= matches.length;
  }

  function filter() {
    const text = search.value.trim().toLowerCase();
    const name = text.replaceAll(" ", "");
    matches = sorted.filter(
      (row) => row.name.toLowerCase().includes(name) || row.label.toLowerCase().includes(text));
    show(0);
  }

  // The first column restores the model's order. Undefined values go last.
  function sortBy(column) {
    const sign = headings[column].getAttribute("aria-sort") === "descending" ? 1 : -1;
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    sorted = all;
    if (column > 0) {
      headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const keyOf = (row) => sign * row.numbers.split(" ")[column - 1].replace("Inf", "Infinity");
      sorted = all.map((row) => [keyOf(row), row])
        .sort(([a], [b]) => isNaN(a) - isNaN(b) || a - b || 0)
        .map(([, row]) => row);
    }
    filter();
  }

  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(column));
    heading.append(button);
  });
  search.addEventListener("input", filter);
  previous.addEventListener("click", () => show(first - pageRows));
  next.addEventListener("click", () => show(first + pageRows));
  search.hidden = previous.hidden = next.hidden = false;
  show(0);
})();
