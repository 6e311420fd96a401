// Everything but passkeys and live updates works without scripts.
import { keepLive } from "./pending.js";
import { askForPasskey } from "./passkeys.js";
import { refreshRuns } from "./runs.js";

const localTime = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
for (const time of document.querySelectorAll("time")) {
  time.textContent = localTime.format(new Date(time.dateTime));
}
for (const form of document.querySelectorAll("form[data-passkey]")) {
  form.addEventListener("submit", askForPasskey);
}
const cards = document.getElementById("cards");
if (cards) keepLive(cards);
const runs = document.getElementById("runs");
if (runs) setInterval(() => refreshRuns(runs), 3000);
