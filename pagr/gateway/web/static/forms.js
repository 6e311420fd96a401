// Sends every form in the background, so that the page and all that was typed stay until it is taken.
// The gateway acts on one copy of a form once, so it is always safe to send it again.
import { dropDraft } from "./drafts.js";
import { signWithPasskey } from "./passkeys.js";

const PATIENCE_MS = 45_000;
const TABS_PX = 90;
const UNCONFIRMED = "The gateway did not answer, so this may not have been done. Try again: it will not be done twice.";
const TOO_LONG = "That is far too long, so nothing was done. Shorten it, and send again.";

export function sendFormsInPlace() {
  addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (form.method !== "post") return;
    event.preventDefault();
    if (!form.matches(".sending")) send(form, submitter ?? form.querySelector("button"));
  });
  // Safari's Back brings the page back as it was left.
  addEventListener("pageshow", (event) => {
    if (event.persisted && document.querySelector(".sending")) location.reload();
  });
}

async function send(form, chosen) {
  const body = new URLSearchParams(new FormData(form, chosen));
  const settle = showSending(form, chosen);
  for (const earlier of document.querySelectorAll(".refusal")) earlier.remove();
  document.getElementById("error").hidden = true;
  try {
    // A form can first need something of the browser: a passkey's proof, or a push address.
    const prepare = form.dataset.passkey ? signWithPasskey : form.prepare;
    for (const [name, value] of Object.entries((await prepare?.(form)) ?? {})) body.set(name, value);
    const { go, taken, error } = await post(form.action, body);
    if (error) throw new Error(error);
    if (taken) dropDraft(form);
    if (form.getAttribute("action") === "/sign-out") sessionStorage.clear();
    leaveFor(new URL(go, location));
  } catch (error) {
    settle();
    showRefusal(form, chosen, error.message);
  }
}

async function post(address, body) {
  const unanswered = `unanswered ${body.get("once")}`;
  const options = { method: "POST", body, headers: { "Pagr-Form": sessionStorage.getItem(unanswered) ?? "1" } };
  sessionStorage.setItem(unanswered, "again");
  try {
    const reply = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
    const told = reply.status === 413 ? { error: TOO_LONG } : await reply.json();
    sessionStorage.removeItem(unanswered);
    return told;
  } catch {
    return { error: UNCONFIRMED };
  }
}

function leaveFor(url) {
  if (url.pathname + url.search !== location.pathname + location.search) return location.assign(url);
  history.replaceState(null, "", url);
  // The live list shows an answer's outcome by itself, and so keeps the person's place.
  if (!document.querySelector("#cards[data-live]")) location.reload();
}

// Returns what undoes it.
function showSending(form, chosen) {
  const label = [...chosen.childNodes];
  const others = [...form.querySelectorAll("button")].filter((button) => button !== chosen);
  const words = chosen.textContent.trim();
  const show = (isSending) => {
    form.classList.toggle("sending", isSending);
    form.ariaBusy = isSending || null;
    for (const button of others) button.disabled = isSending;
  };
  show(true);
  if (words) chosen.textContent = chosen.dataset.sending ?? (form.matches(".answers") ? `Sending ${words}…` : "Working…");
  return () => {
    show(false);
    chosen.replaceChildren(...label);
  };
}

function showRefusal(form, chosen, words) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad refusal", role: "alert" });
  notice.dataset.own = "";
  // Pagr's messages put commands in backticks.
  words.split("`").forEach((piece, at) => {
    notice.append(at % 2 ? Object.assign(document.createElement("code"), { textContent: piece }) : piece);
  });
  for (const outdated of document.querySelectorAll(".notice[role=status]")) outdated.style.visibility = "hidden";
  (form.isConnected ? form : document.getElementById("error")).after(notice);
  bringIntoView(notice, chosen);
}

// Never by scrolling, which would bring another button under the finger that is about to retry.
function bringIntoView(notice, chosen) {
  const { top, bottom } = notice.getBoundingClientRect();
  if (top >= 0 && bottom <= innerHeight - TABS_PX) return;
  notice.classList.add("afloat", chosen.getBoundingClientRect().top > innerHeight / 2 ? "high" : "low");
  addEventListener("click", () => notice.remove(), { once: true });
}
