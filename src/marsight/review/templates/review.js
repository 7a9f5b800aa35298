const state = { frames: [], at: 0, page: 0, like: null, classes: [], counts: [], loads: 0 };
const fields = byId("controls").elements;
let changes = Promise.resolve();

async function ask(method, address, body) {
  const options = body ? { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) } : {};
  const response = await fetch(address, { method, ...options }).catch(() => {
    throw new Error("marsight review has stopped; start it again");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(Array.isArray(detail) ? detail.map((fault) => `${fault.loc.at(-1)}: ${fault.msg}`).join("; ") : detail);
}

const askJson = async (...request) => (await ask(...request)).json();

function say(text, fault = false) {
  byId("message").textContent = text;
  byId("message").className = fault ? "fault" : "";
}

const complain = (error) => say(error.message, true);

// One change at a time and in order, so that undo takes back the last key that was pressed.
function change(work) {
  changes = changes.then(work).catch((error) => say(`Not saved: ${error.message}`, true));
}

function showClasses(counts = state.counts) {
  state.counts = counts;
  state.classes = [...new Set([...state.classes, ...counts.map(([name]) => name)])];
  const given = new Map(counts);
  byId("classes").replaceChildren(
    ...state.classes.map((name, at) => {
      const button = element("button", "", `${at < 9 ? `${at + 1}: ` : ""}${name} (${given.get(name) ?? 0})`);
      button.onclick = () => label(name);
      return button;
    }),
  );
}

async function summarize() {
  const { kinds, model, scenes, classes } = await askJson("GET", "summary");
  for (const [kind, counts] of Object.entries(kinds)) {
    const chosen = fields[kind].value;
    const options = counts.map(([name, count]) => new Option(`${name} (${count})`, name, false, name === chosen));
    fields[kind].replaceChildren(new Option("all", ""), ...options);
  }
  byId("summary").textContent = `${kinds.scene.reduce((sum, [, count]) => sum + count, 0)} frames read · model ${model}`;
  if (!state.classes.length) state.classes = scenes.length <= 6 ? scenes : [];
  showClasses(classes);
}

function draw(frame) {
  const view = element("div", "view", ...layers(frame));
  const given = element("p", "label", frame.label === null ? "" : `Saved as ${frame.label}`);
  const like = element("button", "like", "More like this");
  like.onclick = () => showLike(frame);
  const similar = frame.similarity === null ? [] : [element("p", "note", `similarity ${frame.similarity.toFixed(2)}`)];
  if (frame.unseen) view.append(element("p", "unseen", `No picture: ${frame.unseen}`));
  frame.article.replaceChildren(view, given, ...caption(frame, false), ...similar, ...(frame.error ? [] : [like]));
}

async function load(page = 0) {
  const turn = ++state.loads;
  const query = new URLSearchParams([...new FormData(byId("controls"))].filter(([, value]) => value));
  query.set("page", page);
  if (state.like) query.set("like", state.like.id);
  const { frames, more } = await askJson("GET", `frames?${query}`);
  if (turn !== state.loads) return;
  Object.assign(state, { frames, page });
  frames.forEach((frame, at) => {
    frame.article = element("article", "");
    frame.article.onclick = () => moveTo(at);
    frame.article.ondblclick = () => enlarge(frame).catch(complain);
    draw(frame);
  });
  byId("frames").replaceChildren(...frames.map((frame) => frame.article));
  byId("shown").textContent = frames.length ? `Page ${page + 1}` : "No frame matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = !more;
  byId("unlike").hidden = !state.like;
  byId("unlike").textContent = state.like ? `Like ${state.like.path.split(/[\\/]/).pop()} ✕` : "";
  moveTo(0);
  const waiting = [...frames];
  const fetchPictures = async () => {
    for (let frame; turn === state.loads && (frame = waiting.shift()); ) {
      draw(Object.assign(frame, await askJson("GET", `frames/${frame.id}/pictures`)));
    }
  };
  Promise.all([1, 2, 3].map(fetchPictures)).catch(complain);
}

const reload = (page) => changes.then(() => load(page)).catch(complain);

function moveTo(at) {
  state.frames[state.at]?.article.removeAttribute("aria-current");
  state.at = Math.max(0, Math.min(at, state.frames.length - 1));
  state.frames[state.at]?.article.setAttribute("aria-current", "true");
  state.frames[state.at]?.article.scrollIntoView({ block: "nearest" });
}

function showLike(frame) {
  state.like = frame;
  reload();
}

function open(content) {
  byId("detail").lastElementChild.replaceChildren(content);
  byId("detail").showModal();
}

async function enlarge(frame) {
  const large = { ...frame, ...(await askJson("GET", `frames/${frame.id}/pictures?side=900`)) };
  open(element("article", "", element("div", "view", ...layers(large)), ...caption(large, true)));
}

function label(name) {
  const frame = state.frames[state.at];
  if (!frame) return;
  if (name !== null) moveTo(state.at + 1);
  change(async () => {
    const saved = await askJson("PUT", `frames/${frame.id}/label`, { name });
    draw(Object.assign(frame, { label: saved.label }));
    showClasses(saved.classes);
    say("");
  });
}

function undo() {
  change(async () => {
    const undone = await askJson("POST", "undo");
    const at = state.frames.findIndex((frame) => frame.exposure === undone.exposure);
    if (at >= 0) {
      draw(Object.assign(state.frames[at], { label: undone.label }));
      moveTo(at);
    }
    showClasses(undone.classes);
    say(undone.path ? `Undone: ${undone.path}` : "There is nothing to undo.");
  });
}

async function adapt() {
  byId("adapt").disabled = true;
  say("Adapting and rescoring…");
  try {
    await changes;
    const { card } = await askJson("POST", "adapt", { keep_classes: byId("keep").checked });
    await summarize();
    await load();
    say("The archive is rescored.");
    open(element("pre", "", card));
  } finally {
    byId("adapt").disabled = false;
  }
}

async function exportLabels() {
  await changes;
  const href = URL.createObjectURL(await (await ask("GET", "labels.csv")).blob());
  Object.assign(element("a", ""), { href, download: "labels.csv" }).click();
}

const columns = () => getComputedStyle(byId("frames")).gridTemplateColumns.split(" ").length;
const current = (act) => state.frames.length && act(state.frames[state.at]);
const KEYS = new Map(
  Object.entries({
    ArrowLeft: () => moveTo(state.at - 1),
    ArrowRight: () => moveTo(state.at + 1),
    ArrowUp: () => moveTo(state.at - columns()),
    ArrowDown: () => moveTo(state.at + columns()),
    Backspace: () => label(null),
    Enter: () => current((frame) => enlarge(frame).catch(complain)),
    m: () => current(showLike),
    n: () => byId("new-class").focus(),
    u: undo,
  }),
);

document.onkeydown = (event) => {
  const typing = event.target.matches("select, input:not([type=checkbox])") || (event.key === "Enter" && event.target.matches("button"));
  if (typing || byId("detail").open || event.altKey) return;
  const named = /^[1-9]$/.test(event.key) ? state.classes[event.key - 1] : undefined;
  const plain = named === undefined ? KEYS.get(event.key) : () => label(named);
  const act = event.ctrlKey || event.metaKey ? event.key === "z" && undo : plain;
  if (!act) return;
  event.preventDefault();
  act();
};
// A clicked button would keep the focus, and Enter would then press it again.
document.onclick = (event) => event.detail && event.target.closest("button")?.blur();
byId("new-class").onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  if (event.key === "Enter" && event.target.value.trim()) label(event.target.value);
  event.target.value = "";
  event.target.blur();
};
byId("controls").onchange = (event) => {
  if (event.target.matches("select")) event.target.blur(); // or the next digit would pick another option
  say("");
  reload();
};
byId("controls").onsubmit = (event) => event.preventDefault();
byId("unlike").onclick = () => showLike(null);
byId("undo").onclick = undo;
byId("adapt").onclick = () => adapt().catch(complain);
byId("export").onclick = () => exportLabels().catch(complain);
byId("close").onclick = () => byId("detail").close();
byId("previous").onclick = () => reload(state.page - 1);
// Labelled frames drop out of the unlabelled ones, so the same page then holds the next.
byId("next").onclick = () =>
  reload(state.page + !(fields.labelled.value === "false" && state.frames.some((frame) => frame.label !== null)));
setUpLegend(() => state.frames.forEach(draw));
summarize().then(load).catch(complain);
