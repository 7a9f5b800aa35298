"use strict";
const PAGE_SIZE = 48;
const VERDICTS = { dangerous: "✖", unknown: "?", report: "▲", safe: "✔", failed: "!" }; // worst first
const byId = (id) => document.getElementById(id);
const colours = JSON.parse(byId("colours").textContent);
const frames = byId("data").textContent.split("\n").filter(Boolean).map((line) => JSON.parse(line));
const verdictOf = (frame) => (frame.error ? "failed" : frame.area);
const percent = (share) => `${(share * 100).toFixed(1)}%`;
const sortKeys = {
  order: (frame) => frame.order,
  severity: (frame) => Object.keys(VERDICTS).indexOf(verdictOf(frame)),
  scene: (frame) => frame.scene,
  sol: (frame) => frame.sol,
  confidence: (frame) => frame.confidence,
  sand: (frame) => (frame.sand === null ? null : -frame.sand),
  big_rock: (frame) => (frame.big_rock === null ? null : -frame.big_rock),
};
let matching = [];
let page = 0;

// Users' text only ever enters the page as text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// The two hazards differ from the rest by pattern as well as by colour.
function paint(canvas, codeAt, visible) {
  const context = canvas.getContext("2d");
  const pixels = context.createImageData(canvas.width, canvas.height);
  for (let y = 0, at = 0; y < canvas.height; y++) {
    for (let x = 0; x < canvas.width; x++, at += 4) {
      const code = codeAt(at);
      if (!visible.has(code)) continue;
      const dark = (code === 2 && (x + y) % 10 < 2) || (code === 3 && (x % 8 === 0 || y % 8 === 0));
      if (!dark) pixels.data.set(colours[code], at);
      pixels.data[at + 3] = 255;
    }
  }
  context.putImageData(pixels, 0, 0);
}

function overlay(frame) {
  const canvas = element("canvas", "");
  const codes = new Image();
  codes.onload = () => {
    [canvas.width, canvas.height] = [codes.width, codes.height];
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.drawImage(codes, 0, 0);
    const levels = context.getImageData(0, 0, codes.width, codes.height).data;
    const visible = new Set([...document.querySelectorAll("[data-code]:checked")].map((box) => +box.dataset.code));
    paint(canvas, (at) => levels[at], visible);
  };
  codes.src = `data:image/png;base64,${frame.codes}`;
  return canvas;
}

function card(frame, inFull) {
  const path = frame.path ?? `frame ${frame.order + 1}`;
  const article = element("article", "");
  const line = (text, className = "") => article.append(element("p", className, text));
  if (frame.picture) {
    const picture = Object.assign(new Image(), { src: `data:image/jpeg;base64,${frame.picture}`, alt: path });
    const view = element(inFull ? "div" : "button", "view", picture, ...(frame.codes ? [overlay(frame)] : []));
    if (!inFull) view.onclick = () => enlarge(frame);
    article.append(view);
  }
  const verdict = verdictOf(frame);
  if (verdict) line(`${VERDICTS[verdict]} ${verdict} → ${frame.action}`, `verdict ${verdict}`);
  line(inFull ? path : path.split(/[\\/]/).pop(), "name");
  article.lastChild.title = path;
  const sol = frame.sol === null ? null : `sol ${frame.sol}${frame.sol_source === "clock" ? " (estimated)" : ""}`;
  line([frame.mission, frame.camera, sol].filter(Boolean).join(" · "), "note");
  if (frame.scene) line(`${frame.scene}, ${percent(frame.confidence)}${frame.sure ? "" : " (not sure)"}`, "scene");
  line(frame.error ?? frame.reason ?? "");
  if (inFull && frame.ground !== null) {
    line(`Terrain is ${percent(frame.ground)} of the frame: sand ${percent(frame.sand)}, big rock ${percent(frame.big_rock)}.`);
  }
  if (inFull && frame.scores) line(Object.entries(frame.scores).map(([name, score]) => `${name} ${percent(score)}`).join(" · "));
  if (inFull && frame.mask) line(frame.mask, "name");
  return article;
}

function enlarge(frame) {
  byId("detail").lastElementChild.replaceChildren(card(frame, true));
  byId("detail").showModal();
}

function show() {
  const start = page * PAGE_SIZE;
  const shown = matching.slice(start, start + PAGE_SIZE);
  byId("frames").replaceChildren(...shown.map((frame) => card(frame, false)));
  byId("shown").textContent = shown.length ? `${start + 1}–${start + shown.length} of ${matching.length}` : "No frame matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PAGE_SIZE >= matching.length;
}

function select() {
  const [scene, area, first, last] = ["scene", "area", "first-sol", "last-sol"].map((id) => byId(id).value);
  const text = byId("text").value.trim().toLowerCase();
  const key = sortKeys[byId("sort").value];
  const direction = byId("reverse").checked ? -1 : 1;
  matching = frames.filter(
    (frame) =>
      (!scene || frame.scene === scene) &&
      (!area || verdictOf(frame) === area) &&
      (!first || (frame.sol !== null && frame.sol >= +first)) &&
      (!last || (frame.sol !== null && frame.sol <= +last)) &&
      `${frame.path ?? ""} ${frame.camera ?? ""}`.toLowerCase().includes(text),
  );
  // Frames without the value come last in either direction.
  matching.sort((a, b) => (key(a) === null) - (key(b) === null) || direction * ((key(a) > key(b)) - (key(a) < key(b))));
  page = 0;
  show();
}

function offer(id, valueOf, order) {
  const counts = new Map(order.map((value) => [value, 0]));
  for (const value of frames.map(valueOf).filter(Boolean)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const present = [...counts].filter(([, count]) => count);
  byId(id).append(...present.map(([value, count]) => new Option(`${value} (${count})`, value)));
  return present;
}

function turn(by) {
  page += by;
  show();
  window.scrollTo(0, 0);
}

frames.forEach((frame, order) => (frame.order = order));
offer("scene", (frame) => frame.scene, []);
const verdicts = offer("area", verdictOf, Object.keys(VERDICTS)).map(([verdict, count]) => `${count} ${verdict}`);
byId("summary").textContent = [`${frames.length} ${frames.length === 1 ? "frame" : "frames"}`, ...verdicts].join(" · ");
for (const box of document.querySelectorAll("[data-code]")) {
  paint(box.nextElementSibling, () => +box.dataset.code, new Set([+box.dataset.code]));
  box.onchange = show;
}
byId("opacity").oninput = () => document.body.style.setProperty("--overlay", byId("opacity").value / 100);
byId("opacity").oninput();
byId("controls").oninput = select;
byId("controls").onsubmit = (event) => event.preventDefault();
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
select();
