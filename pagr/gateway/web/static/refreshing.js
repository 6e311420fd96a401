// Keeps a page true: all of it if it names its source, and otherwise its count of waiting requests.
import { SILENCE_MS, noteReached, pause, showCount } from "./connection.js";
import { restoreDrafts } from "./drafts.js";
import { patch } from "./patching.js";
import { showLocalTimes } from "./times.js";

const EVERY_MS = 2500;

export async function keepRefreshing() {
  const main = document.querySelector("main");
  while (main.dataset.source || document.body.matches(".signed-in")) {
    await pause(EVERY_MS);
    if (document.hidden) continue;
    // A large page on a slow link is late, and still worth waiting for.
    const late = setTimeout(() => noteReached(false), SILENCE_MS);
    noteReached(await refresh(main).then(() => true, () => false));
    clearTimeout(late);
  }
}

// Throws unless the gateway itself answers.
async function refresh(main) {
  const { source } = main.dataset;
  const reply = await fetch(source || "/waiting", { signal: AbortSignal.timeout(3 * SILENCE_MS) });
  if (reply.status >= 500) throw new Error(reply.statusText);
  if (reply.redirected) {
    // A form that is on its way may be changing the cookie, and will say where to go.
    if (!document.querySelector(".sending")) location.assign(reply.url);
  } else if (source) {
    show(main, new DOMParser().parseFromString(await reply.text(), "text/html"));
  } else {
    showCount((await reply.json()).waiting);
  }
}

function show(main, page) {
  showLocalTimes(page);
  patch(main, page.querySelector("main"));
  restoreDrafts();
  document.title = page.title;
  showCount(page.getElementById("waiting")?.textContent ?? 0);
}
