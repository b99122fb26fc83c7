import { $, count, counted, el, get, mirror, query, quiet, relationTag, row, say, show, table, termLink } from "./common.js";
import { drawing } from "./drawing.js";

const FIRST = 25;
const MORE = 200;
const form = $("#search");
let resources = [];

const filters = () => [...new FormData(form)].filter(([name]) => name !== "term" && name !== "to");
const link = (term) => termLink(term, filters());
const contexts = (names) => names.join(", ").replace("upward, downward", "up, down") || "never applied";

function overview() {
  if (!resources.length) {
    say("The workspace has no rules yet. Load some with: lexent load wordnet");
    return [];
  }
  const rows = resources.map((resource) => [
    [resource.name, resource.title && el("div", { class: "quiet" }, resource.title)],
    [count(resource.rules), el("div", { class: "quiet" }, resource.langs.join(", "))],
    Object.keys(resource.relations).flatMap((name) => [relationTag(name), " "]),
  ]);
  say("Type a term to see what entails it, as lake entails water, and what it entails.");
  return [el("section", { class: "card" }, el("h2", {}, "Resources"), table(["Name", "#Rules", "Relations"], rows))];
}

/** The rules on one side of a term, with a button for the next page. */
function side(title, name, page, asked) {
  const headings = ["Term", "Relation", "Context", "#Prior", "Resource", ""];
  const cells = (rule) => [
    [link(rule[name]), rule.pos && quiet(` ${rule.pos}.`), rule.offensive && quiet(" (offensive)"),
      rule.via.length > 0 && el("div", { class: "quiet" }, `via ${rule.via.join(", ")}`)],
    relationTag(rule.relation),
    quiet(contexts(rule.contexts)),
    rule.prior.toFixed(2),
    quiet(rule.resource),
    el("a", { href: `./?${query([["term", rule.lhs], ["to", rule.rhs], ...filters()])}`, "aria-label": `Why ${rule.lhs} entails ${rule.rhs}` }, "why"),
  ];
  const rules = table(headings, page.items.map(cells));
  const body = rules.querySelector("tbody");
  const more = el("button", {}, "Show more");
  const tally = quiet();
  function recount(total) {
    more.hidden = body.rows.length >= total;
    tally.textContent = ` · ${more.hidden ? "" : `${count(body.rows.length)} of `}${counted(total, "rule")}`;
  }
  more.addEventListener("click", async () => {
    const offset = body.rows.length;
    try {
      const next = await get(`api/rules?${query([...asked, ["offset", offset], ["limit", MORE]])}`);
      if (body.rows.length !== offset) return;
      body.append(...next.items.map((rule) => row(headings, cells(rule))));
      body.rows[offset]?.querySelector("a").focus({ preventScroll: true });
      recount(next.total);
    } catch (error) {
      tally.textContent = ` · ${error.message}`;
    }
  });
  recount(page.total);
  return el("section", { class: "card" }, el("h2", {}, title, tally), page.total > 0 && rules, more);
}

async function explainNothing(terms, signal) {
  say((await get(`api/rules?${query([...terms, ...filters(), ["hint", true]])}`, signal)).hint ?? "No chain passes these filters.");
  return [];
}

async function neighbourhood(typed, signal) {
  const asked = ["rhs", "lhs"].map((name) => [[name, typed], ...filters()]);
  const [incoming, outgoing] = await Promise.all(asked.map((pairs) => get(`api/rules?${query([...pairs, ["limit", FIRST]])}`, signal)));
  if (!incoming.total && !outgoing.total) return explainNothing([["rhs", typed]], signal);
  const term = incoming.items[0]?.rhs ?? outgoing.items[0].lhs;
  const sides = [side(`What entails ${term}`, "lhs", incoming, asked[0]), side(`What ${term} entails`, "rhs", outgoing, asked[1])];
  return [drawing(term, incoming.items, outgoing.items, link), el("div", { class: "sides" }, sides)];
}

async function chains(lhs, rhs, signal) {
  const terms = [["lhs", lhs], ["rhs", rhs]];
  const found = await get(`api/explain?${query([...terms, ...filters()])}`, signal);
  if (!found.length) return explainNothing(terms, signal);
  const shown = found.map((chain) => {
    const path = chain.terms.flatMap((term, at) => [at > 0 && " ⇒ ", link(term)]);
    const steps = chain.steps.map((step) =>
      el("li", {}, `${step.lhs} ⇒ ${step.rhs} `, relationTag(step.relation), quiet(` ${step.resource}`),
        step.gloss && el("div", { class: "quiet" }, step.gloss)));
    const facts = quiet(` · ${contexts(chain.contexts)} · prior ${chain.prior.toFixed(2)}`);
    return el("div", { class: "chain" }, el("h3", {}, path, facts), el("ol", {}, steps));
  });
  return [el("section", { class: "card" }, shown)];
}

function update() {
  const [term, to] = [form.elements.term.value.trim(), form.elements.to.value.trim()];
  document.title = `${[term, to].filter(Boolean).join(" ⇒ ") || "Rules"} · lexent`;
  show((signal) => (!term ? overview() : to ? chains(term, to, signal) : neighbourhood(term, signal)));
}

$("#filters").open = matchMedia("(min-width: 40rem)").matches || /[?&](?!term=|to=)/.test(location.search);
$("#filters").addEventListener("change", () => form.requestSubmit());
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input[type=search]")) {
    event.preventDefault();
    form.elements.term.select();
  }
});
try {
  resources = await get("api/resources");
  const given = new URLSearchParams(location.search);
  const names = new Set([...resources.map((resource) => resource.name), ...given.getAll("resource")]);
  form.elements.resource.append(...[...names].map((name) => new Option(name)));
  const langs = new Set([...resources.flatMap((resource) => resource.langs), ...given.getAll("lang")]);
  form.elements.lang.append(...[...langs].map((lang) => new Option(lang)));
  form.elements.lang.parentNode.hidden = langs.size < 2;
  const held = new Set([...resources.flatMap((resource) => Object.keys(resource.relations)), ...given.getAll("relation")]);
  for (const chip of $("#relations").querySelectorAll("label")) chip.hidden = held.size > 0 && !held.has(chip.dataset.relation);
  mirror(form, update);
} catch (error) {
  say(error.message, true);
}
