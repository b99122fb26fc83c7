import { $, count, el, get, mirror, query, quiet, say, show, termLink } from "./common.js";

const FIRST = 10;
const ARROWS = { upward: "↑", downward: "↓", neither: "=" };
const form = $("#apply");

/** The sentence, with each word's polarity. The service counts code points, and JavaScript does not. */
function marked({ text, words }) {
  const characters = [...text];
  const part = (start, end) => characters.slice(start, end).join("");
  const shown = words.map(({ start, end, polarity, reason }, at) => [
    part(words[at - 1]?.end ?? 0, start),
    el("span", { "data-polarity": polarity, title: reason ? `${polarity}, because of: ${reason}` : polarity },
      part(start, end), el("sup", { role: "img", "aria-label": polarity }, ARROWS[polarity])),
  ]);
  return el("p", { class: "sentence" }, shown, part(words.at(-1)?.end ?? 0));
}

function chip(one) {
  const title = `${[one.lhs, ...one.via, one.rhs].join(" ⇒ ")} (${one.relation}, ${one.resource})`;
  const link = termLink(one.lhs, [["to", one.rhs]]);
  link.replaceChildren(one.term);
  return el("li", { class: "tag", "data-relation": one.relation, title }, link, !one.blocked && quiet(` ${one.likelihood.toFixed(2)}`));
}

const chips = (found) => el("ul", { class: "terms" }, found.map(chip));

/** Chips that are made only once they are asked for, since a common word has hundreds. */
function folded(summary, make) {
  const details = el("details", {}, el("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(...make()), { once: true });
  return details;
}

function occurrence(found, sentence) {
  const { span, start, end, polarity } = found[0];
  const { entailed = [], blocked = [] } = Object.groupBy(found, (one) => (one.blocked ? "blocked" : "entailed"));
  const reason = sentence.words.findLast((word) => word.start >= start && word.end <= end)?.reason;
  const reasons = () => [...Map.groupBy(blocked, (one) => one.blocked)].flatMap(([why, some]) => [el("p", { class: "quiet" }, why), chips(some)]);
  return el("div", { class: "occurrence" },
    el("h2", {}, el("span", { "data-polarity": polarity }, `${span} ${ARROWS[polarity]}`), reason && el("div", { class: "quiet" }, `because of “${reason}”`)),
    el("div", {},
      entailed.length ? chips(entailed.slice(0, FIRST)) : quiet("Nothing is entailed."),
      el("div", { class: "folds" },
        entailed.length > FIRST && folded(`${count(entailed.length - FIRST)} more`, () => [chips(entailed.slice(FIRST))]),
        blocked.length > 0 && folded(`${count(blocked.length)} blocked`, reasons))));
}

async function read(signal) {
  if (!form.elements.text.value.trim()) return [];
  say("Reading… The first text also loads the models.");
  const items = [];
  let page;
  do {
    page = await get(`api/apply?${query([...new FormData(form), ["blocked", true], ["offset", items.length], ["limit", 10000]])}`, signal);
    items.push(...page.items);
  } while (page.next);
  say(page.sentences.length ? "" : "The text has no words.");
  return page.sentences.map((sentence, at) => {
    const own = items.filter((one) => one.sentence === at + 1).sort((a, b) => a.start - b.start);
    const places = [...Map.groupBy(own, (one) => `${one.start} ${one.end}`).values()];
    return el("section", { class: "card" }, marked(sentence), places.length ? places.map((found) => occurrence(found, sentence)) : quiet("No rule fits its words."));
  });
}

form.elements.text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});
mirror(form, () => show(read));
