// The OpenAPI description as a page, with a form to try each operation.
import { ask, el, get, query, quiet, show } from "./common.js";

let schemas;

const resolved = (schema) => (schema.$ref ? schemas[schema.$ref.split("/").at(-1)] : schema);

/** A schema in the notation of TypeScript. */
function shape(given, indent = "") {
  const schema = resolved(given);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.anyOf) return schema.anyOf.map((one) => shape(one, indent)).join(" | ");
  if (schema.type === "array") return `${shape(schema.items ?? {}, indent)}[]`;
  if (!schema.properties) return schema.type ?? "any";
  const lines = Object.entries(schema.properties).map(
    ([name, field]) => `${indent}  ${name}: ${shape(field, `${indent}  `)}${field.description ? `  // ${field.description}` : ""}\n`,
  );
  return `{\n${lines.join("")}${indent}}`;
}

const isKey = (parameter) => Boolean(parameter.required || parameter.schema.examples);

function field({ name, schema, description, required }) {
  const input = el("input", { name, required, value: schema.examples?.flat()[0], placeholder: String(schema.default ?? ""), autocapitalize: "off" });
  return el("label", {}, el("span", {}, el("code", {}, name), ` ${shape(schema)}`), input, description);
}

function exampleBody(schema) {
  const fields = Object.entries(schema.properties).filter(([name, one]) => one.examples || schema.required?.includes(name));
  return JSON.stringify(Object.fromEntries(fields.map(([name, one]) => [name, one.examples?.[0] ?? ""])), null, 2);
}

function operation(path, method, { summary, description, parameters = [], requestBody, responses }) {
  const takes = requestBody && resolved(requestBody.content["application/json"].schema);
  const gives = responses[200].content?.["application/json"]?.schema;
  const body = takes && el("textarea", { class: "code", rows: 6, spellcheck: "false" }, exampleBody(takes));
  const output = el("pre", { role: "status" });
  async function submit(event) {
    event.preventDefault();
    const values = new FormData(event.target);
    const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values.get(name)));
    const search = query([...values].filter(([name]) => !path.includes(`{${name}}`)));
    const address = search.size ? `${filled}?${search}` : filled;
    output.textContent = `${method} ${address}\n\n`;
    try {
      const response = await ask(`.${address}`, { method, body: body?.value, headers: body && { "Content-Type": "application/json" } });
      output.append(response.headers.get("Content-Type").includes("json") ? JSON.stringify(await response.json(), null, 2) : await response.text());
    } catch (error) {
      output.append(el("span", { class: "problem" }, error.message));
    }
  }
  const form = el("form", { submit }, el("div", { class: "fields" }, parameters.toSorted((a, b) => isKey(b) - isKey(a)).map(field)), body && el("label", {}, "Body", body),
    el("div", {}, el("button", { class: "primary" }, "Send")), output);
  const shapes = [["Takes", takes], ["Gives", gives]].filter(([, schema]) => schema && Object.keys(schema).length);
  return el("details", { class: "card operation" },
    el("summary", {}, el("span", { class: "tag" }, method), el("code", {}, path), " ", quiet(summary)),
    el("p", {}, description?.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part))),
    form,
    shapes.map(([title, schema]) => [el("h3", {}, title), el("pre", {}, shape(schema))]));
}

show(async (signal) => {
  const api = await get("openapi.json", signal);
  schemas = api.components.schemas;
  const all = Object.entries(api.paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, one]) => [path, method.toUpperCase(), one]));
  return [...Map.groupBy(all, ([, , one]) => one.tags[0])].map(([tag, group]) => el("section", {}, el("h2", {}, tag), group.map((one) => operation(...one))));
});
