"use strict";
const byId = (id) => document.getElementById(id);
const { size, start, goal, log, hazards, frames } = JSON.parse(byId("data").textContent);
const slider = byId("step");
const DRIVES = { go: "drive on", slow: "drive slowly", avoid: "stop, and go around" };
const points = (cells) => cells.map(([row, column]) => `${column},${row}`).join(" ");
let seen = new Map();
let timer = null;

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

const mark = ([y, x], text) => shape("text", { x, y }, text);

function describe(heading, reason, file) {
  const picture = frames[file]?.picture;
  byId("decision").textContent = heading;
  byId("reason").textContent = reason;
  byId("file").textContent = file ?? "";
  byId("picture").hidden = !picture;
  if (picture) byId("picture").src = `data:image/jpeg;base64,${picture}`;
}

function show() {
  const past = log.slice(0, slider.valueAsNumber + 1);
  const now = past.at(-1);
  const track = [start, ...past.filter((entry) => entry.drive !== "avoid").map((entry) => entry.ahead)];
  seen = new Map(past.flatMap((entry) => entry.seen).map((look) => [String(look.cell), look]));
  for (const cell of byId("cells").children) cell.setAttribute("class", seen.get(cell.dataset.cell)?.area ?? "");
  byId("flights").replaceChildren(...past.map((entry) => shape("polyline", { points: points(entry.flight) })));
  byId("track").setAttribute("points", points(track));
  byId("route").setAttribute("points", points(now.route));
  byId("rover").setAttribute("cy", track.at(-1)[0]);
  byId("rover").setAttribute("cx", track.at(-1)[1]);
  byId("hazards").replaceChildren(...(byId("truth").checked ? hazards.map((cell) => mark(cell, "×")) : []));
  const deed = now.launch ? "stop, and launch the aerial vehicle" : DRIVES[now.drive];
  describe(`${past.length} of ${log.length}. ${now.action}: ${deed}`, now.reason, now.frame);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

for (let row = 0; row < size; row++) {
  for (let column = 0; column < size; column++) {
    const cell = shape("rect", { x: column - 0.5, y: row - 0.5, width: 1, height: 1, "data-cell": [row, column] });
    cell.onclick = () => {
      const look = seen.get(cell.dataset.cell);
      describe(`Row ${row}, column ${column}: ${look?.area ?? "not seen"}`, frames[look?.frame]?.reason ?? "", look?.frame);
    };
    byId("cells").append(cell);
  }
}
byId("ends").append(mark(start, "S"), mark(goal, "G"));
slider.max = log.length - 1;
slider.oninput = byId("truth").oninput = show;
byId("play").onclick = () => {
  if (timer) return pause();
  if (slider.value === slider.max) slider.value = 0;
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    slider.stepUp();
    show();
    if (slider.value === slider.max) pause();
  }, 350);
};
show();
