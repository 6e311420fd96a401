import { showLocalTimes } from "./times.js";

// Shows how the runs are getting on, unless the person is writing to one.
export async function refreshRuns(list) {
  const isWriting = () =>
    [...list.querySelectorAll("[name=instruction]")].some(
      (field) => field.value || field === document.activeElement,
    );
  if (document.hidden || isWriting()) return;
  const reply = await fetch("/runs").catch(() => null);
  if (!reply?.ok) return;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  showLocalTimes(page);
  const fresh = page.getElementById("runs");
  if (fresh && !isWriting() && fresh.innerHTML !== list.innerHTML) {
    list.replaceChildren(...fresh.childNodes);
    document.getElementById("waiting").replaceWith(page.getElementById("waiting"));
  }
}
