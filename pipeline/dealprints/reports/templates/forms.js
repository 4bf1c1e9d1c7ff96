// What the look-ups share. An answer's address is its section and its fields: #points?from=15&to=17
"use strict";

const RANKS = "AKQJT98765432";

class BadInput extends Error {}

const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const thousands = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const plain = (typed) => typed.toUpperCase().replace(/[‐-―−]/g, "-");
const factorial = (n) => (n ? BigInt(n) * factorial(n - 1) : 1n);
const choose = (n, k) => (k < 0 || k > n ? 0n : factorial(n) / factorial(k) / factorial(n - k));

// As the commands print it: never 0% or 100% unless it is.
function percent(count, total) {
  if (count === 0n || count === total) return count ? "100%" : "0%";
  const value = (100 * Number(count)) / Number(total);
  if (value > 99.9999) return ">99.9999%";
  if (value >= 1) return `${value.toFixed(value > 99.99 ? 4 : 2)}%`;
  return `${value.toLocaleString("en-US", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 })}%`;
}

function oneIn(count, total) {
  if (count === 0n || count === total) return count ? "always" : "never";
  const times = Number(total) / Number(count);
  return `1 in ${times < 999.5 ? +times.toPrecision(3) : thousands((2n * total + count) / (2n * count))}`;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children);
  return made;
}

// Columns are pairs of a title and a class.
function tableOf(columns, rows, className = "") {
  const cells = (tag, row) => element("tr", "", ...row.map((cell, n) => element(tag, columns[n][1], cell)));
  const head = element("thead", "", cells("th", columns.map(([title]) => title)));
  return element("table", className, head, element("tbody", "", ...rows.map((row) => cells("td", row))));
}

// `answer` is given the fields by name. It fills the result itself, or returns what goes there.
function answerForm(name, answer) {
  const form = document.forms[name];
  if (!form) return;
  const [problem, result, link] = [".problem", ".result", ".share a"].map((part) => form.querySelector(part));

  function update() {
    const fields = new FormData(form);
    link.href = `#${name}?${new URLSearchParams(fields)}`;
    try {
      const parts = answer(Object.fromEntries(fields), form.dataset);
      if (parts) result.replaceChildren(...parts);
      problem.textContent = "";
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      problem.textContent = error.message;
    }
    result.hidden = link.hidden = Boolean(problem.textContent);
    problem.hidden = !result.hidden;
  }

  function fill(query) {
    const given = new URLSearchParams(query);
    for (const field of form.querySelectorAll("[name]"))
      if (given.has(field.name)) field.value = given.get(field.name).slice(0, 200);
  }

  function changed() {
    update();
    history.replaceState(null, "", link.hash);
  }

  function followAddress() {
    if (!location.hash.startsWith(`#${name}?`)) return;
    fill(location.hash.slice(name.length + 2));
    update();
    showSection();
  }

  form.addEventListener("input", changed);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    fill(target.value);
    changed();
    if (!target.isConnected) result.querySelector("button")?.focus();
  });
  addEventListener("hashchange", followAddress);
  update();
  followAddress();
}

// As `answerForm`, for a form that carries a table, which `answer` is given first.
async function answerFromTable(name, answer) {
  const packed = document.forms[name]?.dataset.packed;
  if (!packed) return;
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const table = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  answerForm(name, (fields, data) => answer(table, fields, data));
  showSection(); // the answer has pushed the later ones down
}

// On a phone a section with no look-up starts folded, and opens when an address names it.
function showSection() {
  const section = byId(location.hash.slice(1).split("?")[0]);
  section?.querySelector("details")?.setAttribute("open", "");
  section?.scrollIntoView();
}

const narrow = matchMedia("(max-width: 40rem)");
function fold() {
  for (const section of document.querySelectorAll("section > details"))
    section.open = !narrow.matches || Boolean(section.querySelector("form"));
}
fold();
showSection();
narrow.addEventListener("change", () => narrow.matches || fold());
addEventListener("hashchange", showSection);

byId("copy")?.addEventListener("click", async ({ target }) => {
  getSelection().selectAllChildren(byId("query"));
  try {
    await navigator.clipboard.writeText(byId("query").textContent);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected: now copy it"; // a page served over plain HTTP has no clipboard
  }
});
