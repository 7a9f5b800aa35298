"use strict";
const PAGE_SIZE = 48;
const frames = byId("data").textContent.split("\n").filter(Boolean).map((line) => JSON.parse(line));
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

function card(frame, inFull) {
  const view = element(inFull ? "div" : "button", "view", ...layers(frame));
  if (!inFull) view.onclick = () => enlarge(frame);
  return element("article", "", ...(frame.picture ? [view] : []), ...caption(frame, inFull));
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
setUpLegend(show);
byId("controls").oninput = select;
byId("controls").onsubmit = (event) => event.preventDefault();
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
select();
