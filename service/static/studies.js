import { count, el, get, query, quiet, say, show, table } from "./common.js";

show(async (signal) => {
  const studies = await get("api/studies", signal);
  if (!studies.length) {
    say("The workspace has no studies yet. Make one with: lexent eval sample");
    return [];
  }
  const rows = studies.map((study) => [
    [el("strong", {}, study.name), el("div", { class: "quiet" }, study.task)],
    [
      el("a", { href: `annotate?${query([["study", study.name]])}` }, "Annotate"),
      study.task === "applications" && [quiet(" · "), el("a", { href: `studies/${encodeURIComponent(study.name)}/report` }, "Report")],
    ],
    ...[study.items, study.by_people, study.by_model].map(count),
  ]);
  return [el("section", { class: "card" }, el("h2", {}, "Studies"), table(["Study", "", "#Items", "#By people", "#By a model"], rows))];
});
