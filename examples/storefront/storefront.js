// @ts-check
// Shows what is sellable of each SKU on the page. It needs no key, so there is none to leak.

const entrepot = new URLSearchParams(location.search).get("entrepot") ?? "http://127.0.0.1:8080";
const outputs = new Map([...document.querySelectorAll("output")].map((output) => [output.dataset.sku ?? "", output]));
const query = new URLSearchParams([...outputs.keys()].map((sku) => ["skus", sku]));

/** @param {string} text */
const say = (text) => document.querySelector("#status")?.replaceChildren(text);

// The stream opens with the present figures, and the browser reconnects by itself.
const stream = new EventSource(`${entrepot}/v1/stock:watch?${query}`);
stream.addEventListener("open", () => say("Stock is live."));
stream.addEventListener("error", () => say(`Cannot reach ${entrepot}. Does it run with --public-stock and --cors-origin ${location.origin}?`));
stream.addEventListener("message", (event) => {
  /** @type {{stock: {sku: string, sellable: number}[]}} */
  const { stock } = JSON.parse(event.data);
  for (const { sku, sellable } of stock) {
    outputs.get(sku)?.replaceChildren(sellable > 0 ? `${sellable} in stock` : "Sold out");
  }
});
