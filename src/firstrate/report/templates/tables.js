// Sorting and filtering. The tables are complete and in order without them.
const FILTER_FROM = 13;

function sortKey(cell, isText) {
  const text = cell.textContent.trim();
  if (text === "–") return null;
  if (isText) return text;
  // "<0.001" comes just before 0.001, and ">99.9%" just after 99.9%.
  const nudge = { "<": -1e-9, ">": 1e-9 }[text[0]] ?? 0;
  return parseFloat(text.replaceAll("−", "-").replace(/[,<>[]/g, "")) + nudge;
}

function sortBy(table, header) {
  const isText = header.classList.contains("text");
  const reverse = { ascending: "descending", descending: "ascending" };
  const order = reverse[header.ariaSort] ?? header.dataset.first;
  const sign = order === "ascending" ? 1 : -1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = order;
  const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  const rows = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[header.cellIndex], isText), row]);
  // Missing values come last either way.
  rows.sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b)));
  table.tBodies[0].append(...rows.map(([, row]) => row));
}

for (const table of document.querySelectorAll("table.sortable")) {
  const rows = [...table.tBodies[0].rows];
  for (const header of rows.length > 2 ? table.tHead.rows[0].cells : []) {
    const button = document.createElement("button");
    button.ariaLabel = `Sort by ${header.textContent}`;
    header.append(button);
    header.onclick = (event) => event.target.closest("a") || sortBy(table, header);
  }
  if (rows.length >= FILTER_FROM) {
    const label = `Filter ${rows.length} rows`;
    const input = Object.assign(document.createElement("input"), {
      type: "search", className: "filter", placeholder: label, ariaLabel: label,
    });
    const status = Object.assign(document.createElement("span"), { className: "matches", role: "status" });
    const filter = () => {
      const wanted = input.value.trim().toLowerCase();
      for (const row of rows) {
        row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
      }
      const shown = rows.filter((row) => !row.hidden).length;
      status.textContent = !wanted ? "" : shown ? `${shown} of ${rows.length} rows` : "No row matches.";
    };
    input.oninput = filter;
    // Back restores the text without an input event, and only after the page is shown.
    addEventListener("pageshow", () => setTimeout(filter));
    table.parentNode.before(input, status);
  }
}

// For browsers whose style sheets cannot open a fold.
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));
