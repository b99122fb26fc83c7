// A term's neighbourhood: what entails it on the left, and what it entails on the right.
import { el, relationTag, svg } from "./common.js";

const MOST = 10;

/** The best rule for each of the first few terms on one side. */
function neighbours(rules, side) {
  const best = new Map();
  for (const rule of rules) if (!best.has(rule[side])) best.set(rule[side], rule);
  return [...best.values()].slice(0, MOST);
}

function edges(rules, side) {
  const rows = Math.max(rules.length, 1);
  const paths = rules.map((rule, at) => {
    const [from, to] = side === "lhs" ? [at + 0.5, rows / 2] : [rows / 2, at + 0.5];
    const d = `M0 ${from} C0.55 ${from} 0.45 ${to} 1 ${to}`;
    return svg("path", { d, "data-relation": rule.relation, "stroke-width": 1 + 3 * rule.weight });
  });
  const drawn = svg("svg", { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: "none", "aria-hidden": true }, paths);
  drawn.style.setProperty("--rows", rows);
  return drawn;
}

function terms(rules, side, link, label) {
  const item = (rule) =>
    el("li", { "data-relation": rule.relation, title: `${rule.lhs} ⇒ ${rule.rhs}` }, relationTag(rule.relation), link(rule[side]));
  return el("ul", { "aria-label": label }, rules.map(item));
}

export function drawing(term, incoming, outgoing, link) {
  const [left, right] = [neighbours(incoming, "lhs"), neighbours(outgoing, "rhs")];
  const parts = [
    terms(left, "lhs", link, `Terms that entail ${term}`),
    edges(left, "lhs"),
    el("strong", {}, term),
    edges(right, "rhs"),
    terms(right, "rhs", link, `Terms that ${term} entails`),
  ];
  const caption = "Entailment runs from left to right. A thicker line is a rule of more weight.";
  return el("figure", { class: "card" }, el("div", { class: "drawing" }, parts), el("figcaption", { class: "quiet" }, caption));
}
