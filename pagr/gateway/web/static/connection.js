// Says when the gateway is out of reach, and keeps a tap from ending on the browser's error page.
export const SILENCE_MS = 8000;

const banner = document.getElementById("offline");

export function noteReached(isReached) {
  if (banner.hidden !== isReached) banner.hidden = isReached;
}

export function pause(ms) {
  return new Promise((resume) => {
    const wake = () => {
      clearTimeout(timer);
      removeEventListener("online", wake);
      removeEventListener("visibilitychange", wake);
      resume();
    };
    const timer = setTimeout(wake, ms);
    addEventListener("online", wake);
    addEventListener("visibilitychange", wake);
  });
}

export function guardLinks() {
  addEventListener("offline", () => noteReached(false));
  addEventListener("online", () => document.body.matches(".signed-in") || noteReached(true));
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([href^='#'])");
    if (link?.origin === location.origin && !(event.ctrlKey || event.metaKey)) checkFirst(event, link.href);
  });
  addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (form.method === "get") checkFirst(event, `${form.action.split("?")[0]}?${new URLSearchParams(new FormData(form, submitter))}`);
  });
}

async function checkFirst(event, address) {
  if (banner.hidden && navigator.onLine) return;
  event.preventDefault();
  const reply = await fetch("/healthz", { signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => null);
  if (reply?.ok) location.assign(address);
  else noteReached(false);
}

export function showCount(waiting) {
  const badge = document.getElementById("waiting");
  if (!badge || badge.textContent === String(waiting)) return;
  badge.textContent = waiting;
  badge.hidden = !Number(waiting);
}
