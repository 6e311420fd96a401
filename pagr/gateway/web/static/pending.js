// Keeps the list of requests in step with the gateway.
import { SILENCE_MS, noteReached, pause, showCount } from "./connection.js";
import { setClock } from "./countdown.js";
import { restoreDrafts } from "./drafts.js";
import { shieldsFinger } from "./finger.js";
import { patch } from "./patching.js";

const RETRY_MS = 2000;

export async function keepLive(list) {
  for (;;) {
    const lasted = await listen(list);
    if (lasted) continue; // A phone drops the stream when it sleeps, which is no news.
    noteReached(false);
    await pause(RETRY_MS);
  }
}

// Not an EventSource, which hides the gateway's signs of life and so cannot tell a stalled link.
// Returns whether it had worked for a while, and ended without stalling.
async function listen(list) {
  const stalled = new AbortController();
  const began = Date.now();
  let timer = setTimeout(() => stalled.abort(), SILENCE_MS);
  let unread = "";
  try {
    const reply = await fetch("/events", { signal: stalled.signal });
    if (reply.redirected) location.assign(reply.url);
    if (reply.redirected || !reply.ok) return false;
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let piece; !(piece = await reader.read()).done; ) {
      noteReached(true);
      clearTimeout(timer);
      timer = setTimeout(() => stalled.abort(), SILENCE_MS);
      const messages = (unread + piece.value).split("\n\n");
      unread = messages.pop();
      const news = messages.findLast((message) => message.startsWith("data: "));
      if (news) show(list, JSON.parse(news.slice("data: ".length)));
    }
  } catch {
    // The caller tries again.
  } finally {
    clearTimeout(timer);
  }
  return !stalled.signal.aborted && Date.now() - began > SILENCE_MS;
}

function show(list, { html, now, waiting, highRisk }) {
  reconcile(list, html);
  restoreDrafts();
  setClock(now);
  showCount(waiting);
  Object.assign(document.getElementById("high-risk"), { hidden: !highRisk }).setAttribute("href", `#${highRisk}`);
  const more = document.getElementById("more");
  more.hidden = waiting <= more.dataset.most;
  document.title = document.title.replace(/^(\(\d+\) )?/, waiting ? `(${waiting}) ` : "");
}

// No card changes its place, and a new one goes last.
function reconcile(list, html) {
  const fresh = [...new DOMParser().parseFromString(html, "text/html").body.children];
  const ids = new Set(fresh.map((card) => card.id));
  for (const card of [...list.children]) {
    if (!ids.has(card.id) && !shieldsFinger(card)) card.remove();
  }
  for (const card of fresh) {
    const old = document.getElementById(card.id);
    if (!old) {
      list.append(card);
      continue;
    }
    const wasAnswered = old.querySelector(".sending");
    patch(old, card);
    if (wasAnswered && !wasAnswered.isConnected) old.scrollIntoView({ block: "nearest" });
  }
}
