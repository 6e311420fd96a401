// Makes a part of the page match a newer copy, and leaves alone whatever has not changed: a field
// keeps its text and its keyboard, and what is unfolded stays so. Scripts own what has `data-own`.
import { keyOf } from "./drafts.js";

const OURS = new Set(["open", "style"]);

export function patch(old, fresh) {
  if (!(old instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!old.matches("form, [data-own]")) {
    patchAttributes(old, fresh);
    patchChildren(old, fresh);
  }
}

function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (OURS.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

function patchChildren(old, fresh) {
  const unmatched = [...old.childNodes];
  const wanted = [...fresh.childNodes].map((node) => {
    const at = unmatched.findIndex((other) => standsFor(other, node));
    if (at < 0) return node;
    const [kept] = unmatched.splice(at, 1);
    patch(kept, node);
    return kept;
  });
  const notices = unmatched.filter((node) => node.matches?.(".notice[data-own]"));
  for (const node of unmatched) if (!notices.includes(node)) node.remove();
  let next = old.firstChild;
  for (const node of wanted) {
    while (notices.includes(next)) next = next.nextSibling;
    // Moving the field that is in use would take its keyboard away, so the others go round it.
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else old.insertBefore(node, next);
  }
}

// A form is never patched, so that no button comes to mean something else under a finger.
function standsFor(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return false;
  if (!(old instanceof Element)) return true;
  const agree = (name) => old.getAttribute(name) === fresh.getAttribute(name);
  if (!["id", "name", "data-own"].every(agree)) return false;
  if (old.matches("[data-own]")) return agree("role") && !old.matches(".refusal");
  if (old.matches("form")) return old.matches(".sending") ? keyOf(old) === keyOf(fresh) : sourceOf(old) === sourceOf(fresh);
  const [oldForm, freshForm] = [old, fresh].map((node) => node.matches("details") && node.querySelector("form"));
  return oldForm && freshForm ? keyOf(oldForm) === keyOf(freshForm) : !oldForm && !freshForm;
}

function sourceOf(form) {
  const copy = form.cloneNode(true);
  copy.querySelector("[name=once]")?.remove();
  return copy.getAttribute("action") + copy.innerHTML;
}
