// One key for each answer. The page moves on only once the service has saved it.
import { $, count, el, get, query, quiet, say, send } from "./common.js";

const given = Object.fromEntries(query(new URLSearchParams(location.search)));
const { study, annotator, task, role } = given;
const desk = { annotator, task, role };
const address = `api/studies/${encodeURIComponent(study)}/items`;

const items = [];
const trail = []; // The places of the items seen before this one.
let place = -1; // -1 once nothing is open.
let step = 0; // Which of the item's questions is asked.
let waiting = false;

const keysOf = (choice, at) => [choice[0], String(at + 1)];
const firstOpen = (item) => item.questions.findIndex((question) => question.answer === null);

/** The text, with the words marked that start like one of the phrase's. */
function marked(text, phrase) {
  const stems = (phrase?.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []).map((word) => word.replace(/(?<=...)[ey]$/, ""));
  const matches = (word) => stems.some((stem) => word.toLowerCase().startsWith(stem) && word.length <= stem.length + 4);
  return text.split(/([\p{L}\p{N}]+)/u).map((word) => (matches(word) ? el("mark", {}, word) : word));
}

function asking(item) {
  const question = item.questions[step];
  const shown = question.phrase
    ? el("p", {}, marked(item.shown.text, question.phrase))
    : Object.entries(item.shown).map(([name, text]) => el("p", {}, el("small", { class: "quiet" }, name), text));
  const buttons = question.choices.map((choice, at) => {
    const attributes = { "aria-pressed": String(choice === question.answer), click: () => act(() => answer(choice)) };
    return el("button", attributes, choice, el("kbd", {}, keysOf(choice, at)[question.choices.length > 2 ? 1 : 0]));
  });
  return [el("div", { class: "shown" }, shown), el("h2", {}, step > 0 && quiet("And: "), question.wording), el("div", { class: "row choices" }, buttons)];
}

function draw() {
  const done = items.filter((item) => item.done).length;
  $("#count").textContent = `${count(done)} of ${count(items.length)} judged`;
  $("progress").value = done / (items.length || 1);
  $("#back").disabled = !trail.length && step === 0;
  $("#skip").disabled = place < 0;
  const end = items.length ? "Every item is judged. Thank you." : "There is nothing for you to judge.";
  $("#item").replaceChildren(...(place < 0 ? [el("h2", {}, end), el("a", { href: "studies" }, "Back to the studies")] : asking(items[place])));
}

/** Go to the next open item. Those that were skipped come round again at the end. */
async function advance() {
  const from = place;
  let next = -1;
  for (let ahead = 1; ahead <= items.length && next < 0; ahead++) {
    const at = (from + ahead) % items.length;
    // An answer about the same text in another item may have finished one that was begun.
    if (!items[at].done && firstOpen(items[at]) > 0) await refresh(at);
    if (!items[at].done) next = at;
  }
  if (from >= 0 && next !== from) trail.push(from);
  [place, step] = [next, next < 0 ? 0 : firstOpen(items[next])];
}

async function refresh(at) {
  items[at] = await get(`${address}/${items[at].id}?${query(Object.entries(desk))}`);
}

async function answer(choice) {
  const question = items[place].questions[step];
  const item = (items[place] = await send("PUT", `${address}/${items[place].id}`, { ...desk, question: question.name, choice }));
  $("#last").textContent = `Saved: ${choice}${question.phrase ? ` to “${question.phrase}”` : ""}`;
  if (item.done) await advance();
  else step = firstOpen(item);
}

async function back() {
  if (step > 0) step -= 1;
  else if (trail.length) {
    await refresh(trail.at(-1));
    place = trail.pop();
    step = items[place].questions.length - 1;
  }
}

/** Do one thing at a time: a key pressed meanwhile would answer a question that nobody has seen. */
async function act(work) {
  if (waiting) return;
  waiting = true;
  $("#item").ariaBusy = "true";
  const hadFocus = $("#item").contains(document.activeElement);
  try {
    await work();
    say("");
    draw();
    if (hadFocus) $("#item").querySelector("button, a").focus();
  } catch (error) {
    say(`That did not go through. ${error.message}`, true);
  }
  waiting = false;
  $("#item").ariaBusy = "false";
}

function pressed(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const choices = items[place]?.questions[step].choices ?? [];
  const chosen = choices.filter((choice, at) => keysOf(choice, at).includes(event.key.toLowerCase()));
  if (chosen.length === 1) act(() => answer(chosen[0]));
  else if (event.key === "ArrowLeft") act(back);
  else if (event.key === "ArrowRight" && place >= 0) act(advance);
}

async function sit() {
  let page;
  do {
    page = await get(`${address}?${query([...Object.entries(desk), ["offset", items.length], ["limit", 10000]])}`);
    items.push(...page.items);
  } while (page.next);
  trail.push(...[...items.keys()].filter((at) => items[at].done));
  await advance();
  $("#who").textContent = [study, annotator, role !== "annotator" && role].filter(Boolean).join(" · ");
  $("#guide").textContent = page.guide;
  $("#back").addEventListener("click", () => act(back));
  $("#skip").addEventListener("click", () => act(advance));
  addEventListener("keydown", pressed);
  draw();
  $("#sitting").hidden = false;
}

function signIn() {
  const form = $("#desk");
  for (const field of form.elements) if (given[field.name]) field.value = given[field.name];
  form.hidden = false;
  form.elements[study ? "annotator" : "study"].focus();
}

if (study && annotator) {
  sit().catch((error) => {
    say(error.message, true);
    signIn();
  });
} else signIn();
