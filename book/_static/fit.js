// Fit equations and tables to the width of the page.
(() => {
  const SMALLEST = 0.75; // of an equation's size, which leaves its letters as large as 12 px text
  const SHORT = 20; // ex; longer maths in a sentence may need a phone's whole line
  const CRAMPED = { width: 500, rowHeight: 170 }; // pixels

  // The style sheet shrinks an equation that is too wide. This sets where it stops.
  function limitShrinking(svg) {
    const width = svg.getAttribute("width");
    if (width.endsWith("ex")) svg.style.minWidth = `${SMALLEST * parseFloat(width)}ex`;
  }

  // A browser may break a line between a symbol and the punctuation that follows it.
  function keepPunctuation(maths) {
    const after = maths.nextSibling, marks = after?.data?.match(/^[.,;:?!)’]+/)?.[0];
    const width = maths.querySelector("svg")?.getAttribute("width");
    if (!marks || !(parseFloat(width) < SHORT)) return;
    const both = document.createElement("span");
    both.style.whiteSpace = "nowrap";
    after.splitText(marks.length);
    maths.before(both);
    both.append(maths, after);
  }

  // Give each cell a copy of its column's heading, which shows when the table is stacked.
  function label(table) {
    const headings = [...(table.tHead?.rows[0]?.cells ?? [])];
    for (const cell of table.querySelectorAll(":scope > tbody > tr > *")) {
      const [name, value] = [document.createElement("div"), document.createElement("div")];
      name.className = "cell-label";
      name.append(...(headings[cell.cellIndex]?.cloneNode(true).childNodes ?? []));
      value.className = "cell-value";
      value.append(...cell.childNodes);
      cell.classList.toggle("blank", !value.textContent.trim() && !value.querySelector("svg, img"));
      cell.append(name, value);
    }
  }

  // Use the first form that fits: as it is, set tighter, or with each row as a card.
  function fit(table, room) {
    const cramped = (row) => row.cells.length > 2 && row.offsetHeight > CRAMPED.rowHeight;
    const fits = () =>
      table.offsetWidth <= Math.ceil(room) &&
      !(room < CRAMPED.width && [...table.rows].some(cramped));
    for (const form of ["plain", "tight", "stacked"]) {
      table.dataset.form = form;
      if (fits()) return;
    }
  }

  function watch(table) {
    let fitted = 0;
    new ResizeObserver(([{ contentRect: { width } }]) => {
      if (width && width !== fitted) requestAnimationFrame(() => fit(table, (fitted = width)));
    }).observe(table.parentElement);
  }

  addEventListener("DOMContentLoaded", async () => {
    await window.MathJax?.startup?.promise;
    document.querySelectorAll("mjx-container > svg").forEach(limitShrinking);
    document.querySelectorAll("span.math").forEach(keepPunctuation);
    for (const table of document.querySelectorAll("article table:is(.table, .dataframe)")) {
      label(table);
      watch(table);
    }
  });
})();
