// Filter a sheet's rows, and show a page of them at a time. Their cells are named, for when rows become cards.
document.documentElement.className = "scripted";

function nameCells(row) {
  const header = row.closest("table").tHead.rows[0].cells;
  [...row.cells].forEach((cell, column) => (cell.dataset.name = header[column].textContent));
}

function filterRows(sheet) {
  const PAGE = 100;
  const [filter, search, status, more] = ["select", "input", "[role=status]", ".more"].map((one) =>
    sheet.querySelector(one),
  );
  const rows = [...sheet.querySelectorAll(".rows tbody tr")];
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const number = new Intl.NumberFormat(document.documentElement.lang);
  let words = null; // each row's, once they are searched
  let found = rows;
  let shown = [];

  function showUpTo(most) {
    const added = found.slice(shown.length, most);
    for (const row of added) {
      nameCells(row);
      row.className = "shown";
    }
    shown = shown.concat(added);
    more.hidden = shown.length === found.length;
    status.textContent = status.dataset.words
      .replace("{shown}", number.format(shown.length))
      .replace("{found}", number.format(found.length));
    return added[0];
  }

  function update() {
    const sought = plain(search.value.trim());
    if (sought) words ??= rows.map((row) => plain([...row.cells].map((cell) => cell.textContent).join("\n")));
    const has = (row) => !filter.value || row.dataset.has.split(" ").includes(filter.value);
    found = rows.filter((row, i) => has(row) && (!sought || words[i].includes(sought)));
    shown.splice(0).forEach((row) => (row.className = ""));
    showUpTo(PAGE);
  }

  filter.addEventListener("change", update);
  search.addEventListener("input", update);
  for (const link of document.querySelectorAll(`a[data-filter][href="#${sheet.id}"]`)) {
    link.addEventListener("click", () => {
      [filter.value, search.value] = [link.dataset.filter, ""];
      update();
    });
  }
  for (const button of more.children) {
    button.addEventListener("click", () => {
      const first = showUpTo(button.value === "all" ? Infinity : shown.length + PAGE);
      first.tabIndex = -1;
      first.focus();
    });
  }
  update();
}

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".sheet").forEach(filterRows);
});
