// The script editor. The server checks the script as it is typed, and again when it is sent.

const PAUSE_MS = 400;
const NO_ANSWER = "onetake did not answer. Your edit is still here.";

const byId = (id) => document.getElementById(id);
const form = byId("editor");
const confirmed = new Set();
let attempt = Number(form.dataset.attempt);
let newestCheck = 0;
let checkTimer;

function draft() {
  const scenes = [...form.querySelectorAll(".scene:not(.dropped)")].map((scene) => {
    const typed = [...scene.querySelectorAll("[name]")].map((each) => [each.name, each.value.trim()]);
    return { ...JSON.parse(scene.dataset.scene), ...Object.fromEntries(typed) };
  });
  const [title, description, tags] = ["title", "description", "tags"].map((name) =>
    form.elements[name].value.trim(),
  );
  return { scenes, title, description, tags: tags.split(/\s*,\s*/).filter(Boolean) };
}

let saved = JSON.stringify(draft());

async function post(url, value) {
  const headers = { "Content-Type": "application/json" };
  try {
    const reply = await fetch(url, { method: "POST", headers, body: JSON.stringify(value) });
    const isJson = reply.headers.get("content-type") === "application/json";
    return isJson ? await reply.json() : { error: (await reply.text()) || NO_ANSWER };
  } catch {
    return { error: NO_ANSWER };
  }
}

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function confirmation([figure, place]) {
  const box = element("input", { type: "checkbox", checked: confirmed.has(figure) });
  box.addEventListener("change", () => confirmed[box.checked ? "add" : "delete"](figure));
  const label = element("label", { className: "notice choice" });
  label.append(box, `“${figure}” in ${place} matches nothing in the facts. Tick if it is right.`);
  return label;
}

// `afresh` has the server read the run and its material again.
async function check(afresh = false) {
  const request = ++newestCheck;
  const reply = await post(`${form.dataset.run}/edit/check?afresh=${afresh}`, draft());
  if (request !== newestCheck) return;
  const { error, faults = [error], figures = {}, advice = [], seconds } = reply;
  if (afresh) attempt = reply.attempt ?? attempt;
  byId("remarks").replaceChildren(
    ...faults.map((textContent) => element("p", { className: "notice veto", textContent })),
    ...Object.entries(figures).map(confirmation),
    ...advice.map((textContent) => element("p", { className: "notice", textContent })),
  );
  byId("length").textContent = error ? "" : `About ${seconds} seconds.`;
}

function changed() {
  byId("refusal").hidden = true;
  clearTimeout(checkTimer);
  checkTimer = setTimeout(check, PAUSE_MS);
}

const actions = {
  up: (scene) => scene.previousElementSibling?.before(scene),
  down: (scene) => scene.nextElementSibling?.after(scene),
  drop(scene, button) {
    const isLast = form.querySelectorAll(".scene:not(.dropped)").length === 1;
    const dropped = scene.classList.toggle("dropped", !isLast && !scene.matches(".dropped"));
    button.textContent = dropped ? "Keep" : "Drop";
  },
};

byId("scenes").addEventListener("click", ({ target }) => {
  if (!target.dataset.do) return;
  actions[target.dataset.do](target.closest(".scene"), target);
  target.focus();
  changed();
});

byId("add").addEventListener("click", () => {
  byId("scenes").append(byId("blank").content.cloneNode(true));
  byId("scenes").lastElementChild.querySelector("textarea").focus();
});

byId("render").addEventListener("click", async () => {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  clearTimeout(checkTimer);
  const sent = draft();
  const { error } = await post(form.dataset.api, { draft: sent, attempt, confirm: [...confirmed] });
  if (!error) {
    saved = JSON.stringify(sent);
    location.assign(form.dataset.run);
    return;
  }
  // Whatever the refusal was for, an attempt is replaced only after the person is told of it.
  const known = attempt;
  await check(true);
  const movedOn = `The run has moved on to attempt ${attempt}. Render again to replace that attempt.`;
  Object.assign(byId("refusal"), { textContent: attempt === known ? error : movedOn, hidden: false });
  form.ariaBusy = null;
});

form.addEventListener("input", ({ target }) => target.name && changed());
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => {
  if (JSON.stringify(draft()) !== saved) event.preventDefault();
});
check();
