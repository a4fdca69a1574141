// Sends a file as a request's body. XMLHttpRequest, unlike fetch, reports its progress.

const NO_ANSWER = "onetake did not answer. Sending the file again is safe.";

const form = document.getElementById("upload");
const [progress, refusal] = ["progress", ".error"].map((each) => form.querySelector(each));

function refuse(textContent) {
  Object.assign(refusal, { textContent, hidden: false });
  progress.hidden = true;
  form.ariaBusy = null;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  const fields = new FormData(form);
  const video = fields.get("video");
  fields.delete("video");
  if (!fields.has("to")) return refuse("Choose at least one destination.");
  if (video.size > Number(form.dataset.mostBytes)) {
    return refuse("This file is too large to upload. Use a watched folder, or onetake publish.");
  }

  const { root } = form.dataset;
  const request = new XMLHttpRequest();
  request.open("PUT", `${root}api/files/${encodeURIComponent(video.name)}?${new URLSearchParams(fields)}`);
  request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / (total || 1));
  request.onerror = () => refuse(NO_ANSWER);
  request.onload = () => {
    const isJson = request.getResponseHeader("content-type") === "application/json";
    const { id, error } = isJson ? JSON.parse(request.response) : { error: request.response };
    if (!id) return refuse(error || NO_ANSWER);
    form.ariaBusy = null;
    location.assign(`${root}runs/${id}`);
  };
  form.ariaBusy = "true";
  [progress.hidden, refusal.hidden] = [false, true];
  request.send(video);
});

addEventListener("beforeunload", (event) => form.ariaBusy && event.preventDefault());
