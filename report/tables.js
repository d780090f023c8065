// Sorting for every plain table, filters for the long ones, and zoom for figures, all by keyboard too.
const text = (row, column) => row.cells[column].textContent;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
// Text as it would be typed: a hyphen for a minus, and no capitals, accents or thousands marks.
const typed = (words) => words.toLowerCase().normalize("NFKD").replace(/\p{Mn}/gu, "")
  .replace(/[−–]/g, "-").replace(/(?<=\d),(?=\d{3})/g, "");
const number = (cell) => cell.startsWith("<") ? 0 : parseFloat(typed(cell).replace("inf", "Infinity"));

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = make("button");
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

// A browser would restore the controls after Back without filtering. So it is told not to, and
// the page keeps their values in the history itself.
const controls = () => [...document.querySelectorAll(".filters :is(input, select)")];
const remember = () => history.replaceState(controls().map((control) => control.value), "");

function addFilters(holder) {
  const table = holder.querySelector("table");
  const rows = [...table.tBodies[0].rows];
  const searched = rows.map((row) =>
    typed([...row.cells].map((cell) => cell.textContent).join(" ") + " " + (row.dataset.keywords ?? "")));
  const bar = make("div", { className: "filters" });
  const search = make("input", {
    type: "search", placeholder: "Search", ariaLabel: "Search the table", autocomplete: "off",
  });
  const count = make("output");
  const notice = make("p", { className: "filtered" }); // shown in print alone
  const menus = new Map();
  [...table.tHead.rows[0].cells].forEach((header, column) => {
    const values = new Set(rows.map((row) => text(row, column)));
    if (header.classList.contains("n") || values.size < 2) return;
    const menu = make("select", { ariaLabel: header.textContent, autocomplete: "off" });
    menu.append(new Option(`${header.textContent}: all`), ...[...values].map((v) => new Option(v, v)));
    menus.set(column, menu);
  });
  bar.filter = () => {
    const words = typed(search.value).split(/\s+/);
    const chosen = [...menus].filter(([, menu]) => menu.selectedIndex > 0);
    rows.forEach((row, place) => {
      row.hidden = !words.every((word) => searched[place].includes(word)) ||
        chosen.some(([column, menu]) => menu.value !== text(row, column));
    });
    const shown = rows.filter((row) => !row.hidden).length;
    count.value = `${shown} of ${rows.length} rows`;
    const conditions = chosen.map(([, menu]) => `${menu.ariaLabel} is “${menu.value}”`);
    if (search.value.trim()) conditions.push(`the row matches “${search.value.trim()}”`);
    notice.textContent = shown < rows.length
      ? `Filtered to ${count.value}, where ${conditions.join(" and ")}.` : "";
  };
  bar.oninput = () => {
    bar.filter();
    remember();
  };
  bar.append(search, ...menus.values(), count);
  holder.before(bar, notice);
}

function makeZoomable(image) {
  const button = make("button", { title: "Zoom", ariaPressed: "false" });
  image.replaceWith(button);
  button.append(image);
  button.onclick = () => (button.ariaPressed = image.classList.toggle("zoomed"));
}

for (const table of document.querySelectorAll("table:not(:has([colspan]))")) makeSortable(table);
for (const holder of document.querySelectorAll(".explore:not(:has([colspan]))")) addFilters(holder);
for (const image of document.querySelectorAll(".image img")) makeZoomable(image);
// The arrow keys scroll only what can take the focus.
for (const holder of document.querySelectorAll(".table:not(:has(button)), pre")) holder.tabIndex = 0;

if (history.state?.length === controls().length) {
  controls().forEach((control, place) => (control.value = history.state[place]));
}
for (const bar of document.querySelectorAll(".filters")) bar.filter();
addEventListener("hashchange", remember);
