// @ts-check
// A scanner types faster than a network answers. Each scan is taken from the form at once, gets a request id of its
// own, and is sent in turn until it has been answered, so none is lost and none applies twice.

const maxWaiting = 200;
const maxShown = 20;
const form = /** @type {HTMLFormElement} */ (document.querySelector("#scanner"));
const verdicts = /** @type {HTMLElement} */ (document.querySelector("#verdicts"));
const code = /** @type {HTMLInputElement} */ (form.elements.namedItem("code"));
const quantity = /** @type {HTMLInputElement} */ (form.elements.namedItem("quantity"));
let sending = Promise.resolve();
let scans = 0;
let waiting = 0;
/** @type {AudioContext | undefined} */
let audio;

/** @param {boolean} good */
function signal(good) {
  audio ??= new AudioContext();
  const tone = new OscillatorNode(audio, good ? { frequency: 1320 } : { frequency: 200, type: "square" });
  tone.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + (good ? 0.08 : 0.5));
  if (!good && navigator.userActivation.hasBeenActive) navigator.vibrate?.([150, 60, 150]);
}

/** @param {URLSearchParams} body */
async function send(body) {
  for (;;) {
    const response = await fetch("/console/scan", { method: "POST", body, signal: AbortSignal.timeout(10_000) }).catch(() => undefined);
    const answered = response && ![429, 502, 503, 504].includes(response.status);
    const html = answered && (await response.text().catch(() => ""));
    verdicts.classList.toggle("unreachable", !html);
    if (response && html) {
      verdicts.insertAdjacentHTML("afterbegin", html);
      verdicts.firstElementChild?.scrollIntoView({ block: "nearest" });
      verdicts.children[maxShown]?.remove();
      waiting--;
      return signal(response.ok);
    }
    await new Promise((resume) => setTimeout(resume, 2000));
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (waiting >= maxWaiting) return signal(false);
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  body.set("request_id", `${body.get("request_id")}-${++scans}`);
  code.value = quantity.value = "";
  code.focus();
  waiting++;
  sending = sending.then(() => send(body)).catch(reportError);
});

// A scanner types wherever the focus was left. In the list of actions, its code would choose another action.
document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey, altKey }) => {
  if (/^\S$/u.test(key) && !ctrlKey && !metaKey && !altKey && !(target instanceof HTMLInputElement)) code.focus();
}, { capture: true });

// The address keeps the task through a reload.
form.addEventListener("change", () => {
  const inputs = new FormData(form);
  history.replaceState(null, "", `?${new URLSearchParams(["action", "warehouse", "reference"].map((name) => [name, String(inputs.get(name))]))}`);
});

// A keyboard scanner sends the separator of GS1 fields as Ctrl+].
code.addEventListener("keydown", (event) => {
  if (!event.ctrlKey || event.key !== "]") return;
  event.preventDefault();
  code.value += "\x1d";
});

addEventListener("beforeunload", (event) => waiting > 0 && event.preventDefault());
