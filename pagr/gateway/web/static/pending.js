// Counts down, and keeps the list of requests in step with the gateway.
const SETTLING_MS = 700;
const RETRY_MS = 2000;

let clockOffset = 0;

export function keepLive(list) {
  clockOffset = Number(list.dataset.now) - Date.now();
  countDown(list);
  setInterval(() => countDown(list), 500);
  if (!("live" in list.dataset)) return;
  for (const card of list.children) card.source = withoutCountdown(card);
  listen(list);
}

function listen(list) {
  const offline = document.getElementById("offline");
  const stream = new EventSource("/events");
  stream.onmessage = (message) => {
    const news = JSON.parse(message.data);
    offline.hidden = true;
    clockOffset = news.now - Date.now();
    keepingTapsSafe(list, () => reconcile(list, news.html));
    showCount(news.waiting);
  };
  stream.onerror = async () => {
    stream.close();
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
    const reply = await fetch("/", { method: "HEAD" }).catch(() => null);
    if (reply?.redirected) return location.assign(reply.url);
    keepingTapsSafe(list, () => (offline.hidden = Boolean(reply?.ok)));
    listen(list);
  };
}

// A card that has not changed keeps its node, and so its focus and selection.
function reconcile(list, html) {
  const fresh = [...new DOMParser().parseFromString(html, "text/html").body.children];
  const ids = new Set(fresh.map((card) => card.id));
  for (const card of [...list.children]) if (!ids.has(card.id)) card.remove();
  for (const card of fresh) {
    const old = document.getElementById(card.id);
    card.source = withoutCountdown(card);
    if (!old) list.append(card);
    else if (old.source !== card.source) old.replaceWith(card);
  }
  countDown(list);
}

// A button that has just moved under a finger must not take the tap meant for another.
function keepingTapsSafe(list, change) {
  const top = (form) => form.getBoundingClientRect().top;
  const before = new Map([...list.querySelectorAll("form")].map((form) => [form, top(form)]));
  change();
  for (const form of list.querySelectorAll("form")) {
    if (before.get(form) === top(form)) continue;
    form.inert = true;
    clearTimeout(form.settling);
    form.settling = setTimeout(() => (form.inert = false), SETTLING_MS);
  }
}

function withoutCountdown(card) {
  const copy = card.cloneNode(true);
  copy.querySelector(".countdown")?.remove();
  return copy.outerHTML;
}

function countDown(list) {
  for (const timer of list.querySelectorAll(".countdown")) {
    const left = Math.max(0, Math.ceil((timer.dataset.ends - clockOffset - Date.now()) / 1000));
    timer.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    timer.classList.toggle("soon", left <= 60);
    if (!left) {
      timer.textContent = "Expired";
      timer.closest("article").querySelector("form")?.remove();
    }
  }
}

// The list is oldest first, so that nothing moves, and what matters most can be far down.
function showWayToHighRisk() {
  const open = [...document.querySelectorAll("#cards article:has(form)")];
  const first = open.findIndex((card) => card.classList.contains("tier-C"));
  const link = document.getElementById("high-risk");
  link.hidden = first < 2;
  link.hash = open[first]?.id ?? "";
}

function showCount(waiting) {
  const badge = document.getElementById("waiting");
  const more = document.getElementById("more");
  badge.textContent = waiting;
  badge.hidden = !waiting;
  showWayToHighRisk();
  more.hidden = waiting <= more.dataset.most;
  document.title = document.title.replace(/^(\(\d+\) )?/, waiting ? `(${waiting}) ` : "");
}
