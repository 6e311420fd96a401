// How long each request has left, by the gateway's clock.
let clockOffset = 0;

export function keepCountingDown(list) {
  setClock(list.dataset.now);
  setInterval(countDown, 500);
}

export function setClock(now) {
  clockOffset = Number(now) - Date.now();
  countDown();
}

function countDown() {
  for (const timer of document.querySelectorAll(".countdown")) {
    const left = Math.max(0, Math.ceil((timer.dataset.ends - clockOffset - Date.now()) / 1000));
    timer.textContent = left ? asClock(left) : "Expired";
    timer.classList.toggle("soon", left <= 60);
    if (!left) timer.closest("article").querySelector("form")?.remove();
  }
}

function asClock(seconds) {
  const padded = (count) => String(count % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}:${padded(seconds)}`;
  return `${Math.floor(minutes / 60)} h ${padded(minutes)}`;
}
