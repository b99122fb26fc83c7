// What the pages share. Nothing here or in them parses a string as HTML, so users' text stays text.

export const $ = (selector) => document.querySelector(selector);
export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child || child === 0) node.append(child);
  return node;
}

/** An element. An attribute that is a function listens for that event, and an empty child is left out. */
export const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const quiet = (...children) => el("span", { class: "quiet" }, ...children);
export const relationTag = (name) => el("span", { class: "tag", "data-relation": name }, name);

/** A query string from name and value pairs, without the empty ones. */
export const query = (pairs) => new URLSearchParams([...pairs].filter(([, value]) => value !== "" && value != null));

export const termLink = (term, filters = []) => el("a", { href: `./?${query([["term", term], ...filters])}` }, term);

/** A row of cells. Numbers are set to the right, and so are the columns whose heading starts with "#". */
export const row = (headings, cells) =>
  el("tr", {}, cells.map((cell, at) => el("td", { class: headings[at][0] === "#" && "number" }, cell)));

export function table(headings, rows) {
  const head = headings.map((text) => el("th", { class: text[0] === "#" && "number" }, text.replace(/^#/, "")));
  const body = el("tbody", {}, rows.map((cells) => row(headings, cells)));
  return el("div", { class: "scroll" }, el("table", {}, el("thead", {}, el("tr", {}, head)), body));
}

/** The response to a request, or an error with the service's own message. */
export async function ask(address, options = {}) {
  // The page's own address may hold credentials, which fetch refuses.
  const response = await fetch(new URL(address, location.origin + location.pathname), options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The service cannot be reached. Is lexent serve running?");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Error(isJson ? (await response.json()).detail : (await response.text()).trim());
}

export const get = async (address, signal) => (await ask(address, { signal })).json();

export async function send(method, address, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await ask(address, { method, headers, body: JSON.stringify(body), signal })).json();
}

export function say(text, isProblem = false) {
  $("#status").textContent = text;
  $("#status").classList.toggle("problem", isProblem);
}

let latest;

/** Fill the results with what `make` gives. A later call overrules one that is still waiting. */
export async function show(make) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  const results = $("#results");
  results.ariaBusy = "true";
  say("");
  let nodes = [];
  try {
    nodes = await make(signal);
  } catch (error) {
    if (!signal.aborted) say(error.message, true);
  }
  if (signal.aborted) return;
  results.replaceChildren(...nodes.filter(Boolean));
  results.ariaBusy = "false";
}

/** Keep a form in the page's address, so that links, reloading and Back all work. `update` follows each change. */
export function mirror(form, update) {
  function read() {
    const given = new URLSearchParams(location.search);
    for (const field of form.elements) {
      if (field.type === "checkbox") field.checked = given.getAll(field.name).includes(field.value);
      else if (field.name) field.value = given.get(field.name) ?? "";
    }
    update();
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const search = `?${query(new FormData(form))}`;
    if (search !== location.search) history.pushState(null, "", search);
    update();
  });
  addEventListener("popstate", read);
  read();
}
