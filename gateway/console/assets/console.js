// @ts-check
// What HTML and htmx leave to do: dialogs, rows of inputs, uploads, live pages and charts.

/**
 * @typedef {{label: string, tone: string, values: (number | null)[]}} Series
 * @typedef {{times: number[], series: Series[], bars: boolean}} Chart
 */

/** @type {(selector: string, within?: ParentNode) => HTMLElement | null} */
const find = (selector, within = document) => within.querySelector(selector);

/** @type {(name: string, handle: (target: HTMLElement, event: Event) => void) => void} */
const on = (name, handle) =>
  document.addEventListener(name, (event) => event.target instanceof HTMLElement && handle(event.target, event));

/** @param {Element} row */
const blank = (row) => row.querySelectorAll("input, select").forEach((input) => Object.assign(input, { value: "" }));

/** @type {(within: Element, time: number) => void} */
function setTime(within, time) {
  const input = find("[data-now]", within);
  // Swedish writes a time as the input wants it.
  const local = new Date(time).toLocaleString("sv", { timeZone: document.documentElement.dataset.zone });
  if (input instanceof HTMLInputElement) input.value = local.replace(" ", "T");
}

on("click", (target) => {
  const { dataset, nextElementSibling: next, previousElementSibling: previous, parentElement: row } = target;
  if ("opens" in dataset && next instanceof HTMLDialogElement) {
    setTime(next, Date.now());
    next.showModal();
  }
  if ("closes" in dataset) target.closest("dialog")?.close();
  if ("adds" in dataset && previous) {
    const added = /** @type {Element} */ (previous.cloneNode(true));
    blank(added);
    target.before(added);
    find("input", added)?.focus();
  }
  if ("removes" in dataset && row) row.matches(":only-of-type") ? blank(row) : row.remove();
});

// Filters and the scan page change the address, and a change of language or colours must lead back to it.
on("submit", (form) => Object.assign(find("footer [name=next]", form) ?? {}, { value: location.pathname + location.search }));

// A secret is shown once, however its dialog is closed.
document.addEventListener("close", () => find(".secret") && location.reload(), { capture: true });

on("keydown", (target, event) => {
  if (event instanceof KeyboardEvent && event.key === "/" && !target.matches("input, select")) {
    find("[type=search]")?.focus();
    event.preventDefault();
  }
});

/**
 * The API counts only the rows that were filled in, so lines[1].sku is in the second of those.
 * @type {(form: Element, field: string) => HTMLElement | null}
 */
function inputFor(form, field) {
  const [, list, index, name] = field.match(/^(\w+)\[(\d+)\](.+)$/) ?? [];
  if (!list) return find(`[name="${field}"]:not([type=hidden])`, form);
  const rows = [...form.querySelectorAll(`.row:has([name^="${list}."])`)];
  const row = rows.filter((row) => [...row.querySelectorAll("input")].some((input) => input.value.trim()))[Number(index)];
  return row ? find(`[name="${list}${name}"]`, row) : null;
}

// A refusal points at the input that it is about.
on("htmx:afterSwap", (target) => {
  const form = target.closest("form");
  if (!form) return;
  form.querySelectorAll("[aria-invalid]").forEach((input) => input.removeAttribute("aria-invalid"));
  const input = inputFor(form, find(".problem", form)?.dataset.field ?? "");
  input?.setAttribute("aria-invalid", "true");
  (input ?? find(".secret code", form))?.focus();
  target.scrollIntoView({ block: "nearest" });
});

/**
 * A browser will not send a file that was saved again after it was chosen, and reports that as a network error.
 * @param {Element} form
 */
async function dropChangedFile(form) {
  const input = find("[type=file]", form);
  if (!(input instanceof HTMLInputElement)) return false;
  const changed = await input.files?.[0]?.slice(0, 1).arrayBuffer().then(() => false, () => true);
  if (changed) input.value = "";
  return changed;
}

// A form that got no answer keeps its inputs, but an earlier preview may no longer be applied.
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  on(failure, async (target) => {
    if (target.id === "content") return (stale = true);
    const { unreachable, fileChanged } = document.body.dataset;
    const problem = { className: "problem", role: "alert", textContent: (await dropChangedFile(target)) ? fileChanged : unreachable };
    target.querySelectorAll(".problem, .outcome > :not(details)").forEach((outdated) => outdated.remove());
    find(".answer", target)?.prepend(Object.assign(document.createElement("div"), problem));
  });
}

// A file may be dropped anywhere on a page that takes one. Its own time is the best guess at when it was counted.
on("dragover", (_, event) => find("[type=file]") && event.preventDefault());
on("drop", (_, event) => {
  const input = find("[type=file]");
  if (!(input instanceof HTMLInputElement && event instanceof DragEvent && event.dataTransfer?.files.length)) return;
  event.preventDefault();
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.form && target.files?.[0]) setTime(target.form, Math.min(Date.now(), target.files[0].lastModified));
}, { capture: true });

// Progress is first the upload's, and then the last comment of the answer so far.
on("htmx:beforeSend", (form, event) => {
  const label = find(".progress", form);
  if (form.id === "content" || !label || !(event instanceof CustomEvent)) return;
  /** @type {(stage: string | undefined, value: number, max: number) => void} */
  const show = (stage, value, max) => {
    Object.assign(find("span", label) ?? {}, { textContent: stage });
    Object.assign(find("progress", label) ?? {}, { value: Math.min(value, max), max: max || 1 });
  };
  /** @type {XMLHttpRequest} */
  const request = event.detail.xhr;
  show(label.dataset.sending, 0, 1);
  request.upload.addEventListener("progress", ({ loaded, total }) => show(label.dataset.sending, loaded, total));
  request.addEventListener("progress", () => {
    const [, done, total, stage] = request.responseText.slice(-100).match(/<!--(\d+)\/(\d+) ([^<]*)-->$/) ?? [];
    if (stage) show(stage, Number(done), Number(total));
  });
});

/** @type {EventSource | undefined} */
let stream;
let watched = "";
let stale = false;
let ticks = 0;

// A page fetches its content again at most once a second. A hidden tab gives up its stream, of which a browser has few.
function keepLive() {
  const content = find("#content");
  const wanted = document.hidden ? "" : (content?.dataset.watch ?? "");
  if (wanted !== watched || stream?.readyState === EventSource.CLOSED) {
    stream?.close();
    stream = (watched = wanted) ? new EventSource(wanted) : undefined;
    stream?.addEventListener("message", () => (stale = true));
    stream?.addEventListener("open", () => find(".live")?.setAttribute("data-state", "on"));
    stream?.addEventListener("error", () => {
      find(".live")?.setAttribute("data-state", "off");
      stale = true;
    });
  }
  stale ||= ++ticks % Number(content?.dataset.poll) === 0;
  if (stale && !document.hidden && !find("#content dialog[open], .htmx-request") && getSelection()?.type !== "Range") {
    stale = false;
    content?.dispatchEvent(new Event("refresh"));
  }
}
setInterval(keepLive, 1000);
keepLive();

// New content keeps the reader's place: an open dialog, the focus, and how far tables were scrolled.
on("htmx:beforeSwap", (target, event) => {
  if (target.id !== "content") return;
  if (find("dialog[open]", target)) {
    stale = true;
    return event.preventDefault();
  }
  const places = () => [...document.querySelectorAll("#content :is(a, button, .scroll)")];
  const before = places().map((place) => ({ focused: place === document.activeElement, left: place.scrollLeft }));
  const restore = () =>
    places().forEach((place, i) => {
      if (before[i]?.left) place.scrollLeft = before[i].left;
      if (before[i]?.focused && place instanceof HTMLElement) place.focus({ preventScroll: true });
    });
  document.addEventListener("htmx:afterSwap", restore, { once: true });
});

/** @param {HTMLElement} holder */
function draw(holder) {
  /** @type {Chart} */
  const chart = JSON.parse(holder.dataset.chart ?? "");
  // A canvas cannot read the style sheet's variables, so an element resolves them.
  /** @param {string} name */
  const colour = (name) => {
    holder.style.outlineColor = `var(--${name})`;
    return getComputedStyle(holder).outlineColor;
  };
  const { lang, dataset } = document.documentElement;
  const seconds = chart.times[chart.times.length - 1] - chart.times[0];
  const margin = seconds / (chart.bars ? chart.times.length : 100);
  const clock = new Intl.DateTimeFormat(lang, {
    timeZone: dataset.zone, hourCycle: "h23", hour: "2-digit", minute: "2-digit",
    ...(seconds > 86400 && { month: "numeric", day: "numeric" }), ...(seconds < 600 && { second: "2-digit" }),
  });
  const axis = { stroke: colour("muted"), font: `11px ${getComputedStyle(holder).fontFamily}`, ticks: { show: false }, grid: { stroke: colour("line"), width: 1 } };
  const size = () => ({ width: holder.clientWidth, height: 190 });
  const plot = new uPlot({
    ...size(),
    padding: [10, 24, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      // A bar stands beside its time, so the first and the last need room.
      x: { range: (_, first, last) => [first - margin, last + margin] },
      y: { range: (_, low, high) => [Math.min(0, low * 1.1), Math.max(4, high * 1.1)] },
    },
    axes: [
      { ...axis, size: 28, space: seconds > 86400 ? 90 : 60, grid: { show: false }, values: (_, times) => times.map((time) => clock.format(time * 1000)) },
      {
        ...axis, size: 52, incrs: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((power) => [1, 2, 5].map((n) => n * 10 ** power)),
        // Written in full, a million would lose its first digits.
        values: (_, units) => units.map((n) => n.toLocaleString(lang, { notation: "compact" })),
      },
    ],
    series: [
      { label: " ", value: (_, time) => (time ? clock.format(time * 1000) : "") },
      ...chart.series.map(({ label, tone }) => ({
        label, stroke: colour(tone), width: chart.bars ? 0 : 2, fill: chart.bars ? colour(tone) : undefined, points: { show: false },
        value: /** @type {(plot: unknown, value: number | null) => string} */ (_, value) => value?.toLocaleString(lang) ?? "",
        paths: chart.bars ? uPlot.paths.bars?.({ size: [0.4, 18], align: tone === "bad" ? 1 : -1 }) : uPlot.paths.stepped?.({ align: 1 }),
      })),
    ],
  }, [chart.times, ...chart.series.map((series) => series.values)], holder);
  const resizing = new ResizeObserver(() => {
    if (holder.isConnected) return plot.setSize(size());
    resizing.disconnect();
    plot.destroy();
  });
  resizing.observe(holder);
}

const drawAll = () => document.querySelectorAll("[data-chart]:empty").forEach((holder) => holder instanceof HTMLElement && draw(holder));
on("htmx:afterSwap", drawAll);
drawAll();
find(".menu [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
