// Sorting for every plain table, filters for the long ones, and zoom for figures.
const text = (row, column) => row.cells[column].textContent;
const number = (cell) => parseFloat(cell.replace("−", "-").replaceAll(",", ""));

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.onclick = () => {
      const way = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = way > 0 ? "ascending" : "descending";
      const compare = (a, b) => {
        if (!header.classList.contains("n")) return way * a.localeCompare(b);
        const [x, y] = [number(a), number(b)];
        return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : way * (x - y); // undefined goes last
      };
      const body = table.tBodies[0];
      body.append(...[...body.rows].sort((a, b) => compare(text(a, column), text(b, column))));
    };
  });
}

function addFilters(holder) {
  const table = holder.querySelector("table");
  const rows = [...table.tBodies[0].rows];
  const bar = Object.assign(document.createElement("div"), { className: "filters" });
  const search = Object.assign(document.createElement("input"), {
    type: "search", placeholder: "Search", ariaLabel: "Search the table",
  });
  const count = document.createElement("output");
  const menus = new Map();
  [...table.tHead.rows[0].cells].forEach((header, column) => {
    const values = new Set(rows.map((row) => text(row, column)));
    if (header.classList.contains("n") || values.size < 2) return;
    const menu = document.createElement("select");
    menu.ariaLabel = header.textContent;
    menu.append(new Option(`${header.textContent}: all`), ...[...values].map((v) => new Option(v)));
    menus.set(column, menu);
  });
  bar.oninput = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const all = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => all.includes(word)) ||
        [...menus].some(([column, menu]) => menu.selectedIndex && menu.value !== text(row, column));
    }
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  bar.append(search, ...menus.values(), count);
  holder.before(bar);
  bar.oninput();
}

for (const table of document.querySelectorAll("table:not(:has([colspan]))")) makeSortable(table);
for (const holder of document.querySelectorAll(".explore:not(:has([colspan]))")) addFilters(holder);
for (const image of document.images) image.onclick = () => image.classList.toggle("zoomed");
