// Everything but passkeys and live updates works without scripts.
import { keepLive } from "./pending.js";
import { askForPasskey } from "./passkeys.js";
import { refreshRuns } from "./runs.js";
import { showLocalTimes } from "./times.js";

showLocalTimes(document);
for (const form of document.querySelectorAll("form[data-passkey]")) {
  form.addEventListener("submit", askForPasskey);
}
const cards = document.getElementById("cards");
if (cards) keepLive(cards);
const runs = document.getElementById("runs");
if (runs) setInterval(() => refreshRuns(runs), 3000);
