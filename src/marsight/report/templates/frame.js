"use strict";
// How one frame is drawn, in the report and in the review page.
const VERDICTS = { dangerous: "✖", unknown: "?", report: "▲", safe: "✔", failed: "!" }; // worst first
const byId = (id) => document.getElementById(id);
const colours = JSON.parse(byId("colours").textContent);
const verdictOf = (frame) => (frame.error ? "failed" : frame.area);
const percent = (share) => `${(share * 100).toFixed(1)}%`;
const nameOf = (frame) => frame.path ?? `frame ${frame.order + 1}`;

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

// A veil that is thinnest where the scene's answer came from.
function spotlight(frame, picture) {
  const canvas = element("canvas", "evidence");
  const cells = new Image();
  cells.src = `data:image/png;base64,${frame.evidence}`;
  Promise.all([cells.decode(), picture.decode()]).then(() => {
    [canvas.width, canvas.height] = [picture.naturalWidth, picture.naturalHeight];
    canvas.getContext("2d").drawImage(cells, 0, 0, canvas.width, canvas.height);
  });
  return canvas;
}

function layers(frame) {
  if (!frame.picture) return [];
  const picture = Object.assign(new Image(), { src: `data:image/jpeg;base64,${frame.picture}`, alt: nameOf(frame) });
  if (frame.evidence && byId("evidence").checked) return [picture, spotlight(frame, picture)];
  return frame.codes ? [picture, overlay(frame)] : [picture];
}

function caption(frame, inFull) {
  const path = nameOf(frame);
  const lines = [];
  const line = (text, className = "") => lines.push(element("p", className, text));
  const verdict = verdictOf(frame);
  if (verdict) line(`${VERDICTS[verdict]} ${verdict}${verdict === frame.action ? "" : ` → ${frame.action}`}`, `verdict ${verdict}`);
  line(inFull ? path : path.split(/[\\/]/).pop(), "name");
  lines.at(-1).title = path;
  const sol = frame.sol === null ? null : `sol ${frame.sol}${frame.sol_source === "clock" ? " (estimated)" : ""}`;
  line([frame.mission, frame.camera, sol].filter(Boolean).join(" · "), "note");
  if (frame.scene) line(`${frame.scene}, ${percent(frame.confidence)}${frame.sure ? "" : " (not sure)"}`, "scene");
  line(frame.error ?? frame.reason ?? "");
  if (inFull && frame.ground !== null) {
    line(`Terrain is ${percent(frame.ground)} of the frame: sand ${percent(frame.sand)}, big rock ${percent(frame.big_rock)}.`);
  }
  if (inFull && frame.scores) line(Object.entries(frame.scores).map(([name, score]) => `${name} ${percent(score)}`).join(" · "));
  if (inFull && frame.mask) line(frame.mask, "name");
  return lines;
}

function setUpLegend(redraw) {
  for (const box of document.querySelectorAll("[data-code]")) {
    paint(box.nextElementSibling, () => +box.dataset.code, new Set([+box.dataset.code]));
    box.onchange = redraw;
  }
  byId("opacity").oninput = () => document.body.style.setProperty("--overlay", byId("opacity").value / 100);
  byId("opacity").oninput();
  byId("evidence").onchange = redraw;
}
