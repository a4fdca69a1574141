// Keeps the page current, and sends forms without leaving it. The pages work without this file.
//
// The server renders everything. Each [data-live] region is replaced when its HTML changes, unless
// a person is using it.

const POLL_MS = 3000;
const TOAST_MS = 6000;
const NO_ANSWER = "onetake did not answer, so this may or may not have been done.";
const CHANGED = "This page has changed. ";
const REPLACED = "The video shown here has been replaced by a new attempt. ";

const byId = (id) => document.getElementById(id);
const regions = (page) => [...page.querySelectorAll("[data-live]")];
const served = new Map(regions(document).map((region) => [region.id, region.outerHTML]));
let newestRequest = 0;
let toastTimer;

const videoIn = (region) => region?.querySelector("video")?.getAttribute("src");

// Only a person swaps one video for another, so that nobody approves one in the other's place.
const losesVideo = (region, fresh) => Boolean(videoIn(region)) && videoIn(region) !== videoIn(fresh);

function inUse(region) {
  const typing = [...region.querySelectorAll("input:not([type=hidden]), textarea")].some(
    (field) => field.value !== field.defaultValue || field === document.activeElement,
  );
  return typing || [...region.querySelectorAll("video")].some((video) => !video.paused);
}

function replace(region, fresh) {
  served.set(fresh.id, fresh.outerHTML);
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  for (const details of fresh.querySelectorAll("details")) {
    details.open = byId(details.id)?.open ?? details.open;
  }
  region.replaceWith(fresh);
  if (focused) {
    const identity = (each) => each.id || each.getAttribute("href") || each.parentElement.id;
    [...fresh.querySelectorAll("a, button, summary")]
      .find((each) => identity(each) === identity(focused))
      ?.focus({ preventScroll: true });
  }
}

// `forced` names the regions to replace even if they are in use.
async function refresh(forced = []) {
  const request = ++newestRequest;
  const html = await fetch(location.href.split("#")[0], { signal: AbortSignal.timeout(20000) })
    .then((reply) => (reply.ok ? reply.text() : null))
    .catch(() => null);
  if (request !== newestRequest && !forced.length) return;
  byId("offline").hidden = html !== null;
  if (html === null) return;

  const page = new DOMParser().parseFromString(html, "text/html");
  const kept = new Set();
  for (const fresh of regions(page)) {
    const region = byId(fresh.id);
    if (served.get(fresh.id) === fresh.outerHTML) continue;
    const stays = (inUse(region) || losesVideo(region, fresh)) && !forced.includes(fresh.id);
    if (stays || kept.has(fresh.dataset.follows)) {
      kept.add(fresh.id);
    } else {
      replace(region, document.importNode(fresh, true));
    }
  }
  document.title = page.title;
  const isReplaced = losesVideo(byId("player"), page.getElementById("player"));
  byId("stale").firstChild.textContent = isReplaced ? REPLACED : CHANGED;
  byId("stale").hidden = kept.size === 0;
}

function toast(message) {
  Object.assign(byId("toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

async function send(form) {
  const body = new URLSearchParams(new FormData(form));
  try {
    const reply = await fetch(form.action, { method: "POST", body });
    const isJson = reply.headers.get("content-type") === "application/json";
    return isJson ? await reply.json() : { error: (await reply.text()) || NO_ANSWER };
  } catch {
    return { error: NO_ANSWER };
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const region = form.closest("[data-live]");
  if (!region) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  form.querySelector(".error")?.remove();
  const { message, error } = await send(form);
  if (error && !form.matches(".action")) {
    const attributes = { className: "error", role: "alert", textContent: error };
    form.append(Object.assign(document.createElement("p"), attributes));
  } else {
    // After a rejection made here, the video is expected to go.
    const rejected = event.submitter?.id === "reject" ? [region.dataset.follows] : [];
    await refresh(error ? [] : [region.id, ...rejected]);
    // Last, since a click on a busy form is ignored.
    toast(error ?? message);
  }
  form.ariaBusy = null;
});

// By the second click of a double click, another button may be under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});

byId("catch-up").addEventListener("click", () => refresh([...served.keys()]));

// Old media may have been removed.
const markBroken = (element) => element.classList?.add("broken");
document.addEventListener("error", (event) => markBroken(event.target), true);
for (const each of document.querySelectorAll("img, video")) {
  if (each.error || (each.complete && !each.naturalWidth)) markBroken(each);
}

document.addEventListener("visibilitychange", () => document.hidden || !served.size || refresh());
while (served.size) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  if (!document.hidden) await refresh();
}
