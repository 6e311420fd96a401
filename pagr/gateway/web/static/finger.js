// A finger may tap again long after the hold on a moved button is over. So the place of the last
// tap is remembered, from page to page, and other requests' answers keep clear of it until the
// person scrolls or moves.
const REACH = 24; // How far apart, in pixels, two taps at one spot may fall.

let finger = JSON.parse(sessionStorage.getItem("finger"));

export function followFinger() {
  addEventListener("click", noteTap, { capture: true });
  addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && !isAtFinger(event)) remember(null);
  });
  // A touch is cancelled when it becomes a scroll.
  for (const type of ["pointercancel", "wheel", "keydown"]) {
    addEventListener(type, () => remember(null), { passive: true });
  }
  document.body.classList.add("scripted");
  // The stylesheet leaves an answered card alone on the screen, unless we saw where the tap fell.
  const answered = document.getElementById(location.hash.slice(1));
  if (!answered || answered.id === finger?.request) {
    document.body.classList.add("finger-known");
    answered?.scrollIntoView();
  }
}

// Whether this card's room on the screen is all that keeps the others from the finger.
export function shieldsFinger(card) {
  return !finger && card.matches("body:not(.finger-known) .ended:target");
}

export function keepAnswersClear() {
  if (!finger) return;
  for (const form of answersAt(finger.y)) {
    if (form.closest("article").id === finger.request) continue;
    const gap = parseFloat(getComputedStyle(form).marginTop);
    const overlap = finger.y + REACH - form.getBoundingClientRect().top;
    const place = scrollY;
    form.style.marginTop = `${gap + overlap + 1}px`;
    // The browser may scroll to keep a later card still, which would undo the push for ever.
    if (scrollY !== place) scrollTo(scrollX, place);
  }
}

function noteTap(event) {
  if (isAtFinger(event) && !event.target.closest(".answers button")) return;
  const aimedAt = event.target.closest("article .answers") ?? answersAt(event.clientY)[0];
  remember({ x: event.clientX, y: event.clientY, request: aimedAt?.closest("article").id });
}

function isAtFinger({ clientX, clientY }) {
  return finger && Math.hypot(clientX - finger.x, clientY - finger.y) < REACH;
}

function answersAt(y) {
  return [...document.querySelectorAll("article .answers")].filter((form) => {
    const { top, bottom } = form.getBoundingClientRect();
    return top - REACH < y && y < bottom + REACH;
  });
}

function remember(place) {
  if (place === finger) return;
  finger = place;
  sessionStorage.setItem("finger", JSON.stringify(place));
}
