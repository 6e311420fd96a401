// A button that has just appeared takes no tap: that is the stylesheet's "settling" animation.
// This starts it again when a button moves under the finger, or a page comes back into view.
import { keepAnswersClear } from "./finger.js";

const places = new WeakMap();

export function settleWhatMoves() {
  look();
  const anyChange = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(look).observe(document.body, anyChange);
  on(["scroll", "resize"], look);
  // After a submit the page stays until the next one comes, and must not take a second tap.
  on(["submit", "pageshow", "popstate", "visibilitychange"], settleAll);
  on(["click"], (event) => event.target.closest("a") && settleAll()); // It may jump down the page.
}

function on(types, listener) {
  for (const type of types) addEventListener(type, listener, { passive: true });
}

function buttons() {
  return [...document.querySelectorAll("button")];
}

function look() {
  keepAnswersClear();
  const moved = buttons().filter((button) => {
    const { left: x, top: y } = button.getBoundingClientRect();
    const now = { x, y, inPage: y + scrollY, pageHeight: document.body.scrollHeight };
    const before = places.get(button) ?? now;
    places.set(button, now);
    const differs = (key) => Math.abs(now[key] - before[key]) > 1;
    // The person knows where their own scrolling leads. A page that shrinks scrolls by itself.
    const onlyScrolled = !differs("inPage") && !differs("pageHeight");
    return differs("x") || (differs("y") && !onlyScrolled);
  });
  moved.forEach(settle);
}

function settleAll() {
  buttons().forEach(settle);
}

function settle(button) {
  for (const animation of button.getAnimations()) {
    animation.cancel();
    animation.play();
  }
}
