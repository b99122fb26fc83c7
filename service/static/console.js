import { $, ask, count, counted, el, quiet, row, say, show, table } from "./common.js";

const PAGE = 500;
const XSD = "http://www.w3.org/2001/XMLSchema#";
const [editor, examples] = [$("#query"), $("#examples")];
const prefixes = [...$("#prefixes").querySelectorAll("dt")]
  .map((name) => [name.textContent, name.nextElementSibling.textContent])
  .sort((a, b) => b[1].length - a[1].length);

const run = (accept, signal) =>
  ask("sparql", { method: "POST", headers: { "Content-Type": "application/sparql-query", Accept: accept }, body: editor.value, signal });

function shortened(iri) {
  const [prefix, start] = prefixes.find(([, start]) => iri.startsWith(start)) ?? [];
  return prefix ? prefix + iri.slice(start.length) : `<${iri}>`;
}

function cell(term) {
  if (!term) return "";
  if (term.type === "uri") return el("code", { title: term.value }, shortened(term.value));
  if (term.type === "bnode") return el("code", {}, `_:${term.value}`);
  if (term.type === "triple") return [term.value.subject, term.value.predicate, term.value.object].flatMap((part) => [cell(part), " "]);
  const isPlain = !term.datatype || term.datatype.startsWith(XSD);
  return [term.value, term["xml:lang"] && quiet(`@${term["xml:lang"]}`), !isPlain && quiet(`^^${shortened(term.datatype)}`)];
}

/** A table that grows on request, since a browser takes long to lay out very many rows. */
function rows(names, bindings) {
  const shown = table(names, []);
  const body = shown.querySelector("tbody");
  const more = el("button", { click: extend });
  function extend() {
    const next = bindings.slice(body.rows.length, body.rows.length + PAGE);
    body.append(...next.map((binding) => row(names, names.map((name) => cell(binding[name])))));
    more.hidden = body.rows.length === bindings.length;
    more.textContent = `Showing ${count(body.rows.length)} of ${count(bindings.length)}. Show more`;
  }
  extend();
  return el("section", { class: "card rows" }, shown, more);
}

async function results(signal) {
  const started = performance.now();
  say("Running…");
  const response = await run("application/sparql-results+json, text/turtle", signal);
  const text = await response.text();
  const took = `in ${count(Math.round(performance.now() - started))} ms`;
  if (response.headers.get("Content-Type").startsWith("text/turtle")) {
    say(`A graph, ${took}`);
    return [el("section", { class: "card" }, el("pre", { tabindex: 0 }, text.replace(/^@prefix .*\n/gm, "") || "It is empty."))];
  }
  const answer = JSON.parse(text);
  if ("boolean" in answer) {
    say(`An answer, ${took}`);
    return [el("section", { class: "card" }, el("strong", {}, answer.boolean ? "Yes" : "No"))];
  }
  say(`${counted(answer.results.bindings.length, "row")} ${took}`);
  return answer.results.bindings.length ? [rows(answer.head.vars, answer.results.bindings)] : [];
}

$("#console").addEventListener("submit", (event) => {
  event.preventDefault();
  history.replaceState(null, "", `#${new URLSearchParams({ query: editor.value })}`);
  show(results);
});
$("#download").addEventListener("click", async () => {
  try {
    const file = await (await run("text/csv, text/turtle")).blob();
    const link = el("a", { href: URL.createObjectURL(file), download: file.type.startsWith("text/csv") ? "results.csv" : "results.ttl" });
    link.click();
    URL.revokeObjectURL(link.href);
  } catch (error) {
    say(error.message, true);
  }
});
editor.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.form.requestSubmit();
});
editor.addEventListener("input", () => (examples.value = ""));
examples.addEventListener("change", () => {
  if (!examples.value) return;
  editor.value = examples.value;
  editor.form.requestSubmit();
});

// A query that came in a link waits for the user to run it.
editor.value = new URLSearchParams(location.hash.slice(1)).get("query") ?? $("[data-name=kinds-of]").value;
examples.value = [...examples.options].some((option) => option.value === editor.value) ? editor.value : "";
