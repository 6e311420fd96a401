// Subscribes this browser, then sends the form with its address and keys.
const form = document.getElementById("push");
const button = form.querySelector("button");
const state = document.getElementById("push-state");
const BLOCKED = "Notifications are blocked for Pagr. Allow them in this device’s settings, then reload.";

// The first that matches names it: each one's user agent also claims to be those after it.
const DEVICES = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Mac: /Macintosh/, Windows: /Windows/, Linux: /Linux/ };
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox/, Chrome: /Chrome/ };
const named = (names) => Object.keys(names).find((name) => names[name].test(navigator.userAgent));

async function subscribe() {
  // First, since Safari asks only within the tap.
  const permission = await Notification.requestPermission();
  if (permission !== "granted") throw new Error(permission === "denied" ? BLOCKED : "They were not allowed.");
  await navigator.serviceWorker.register("/channels/push/worker.js", { scope: "/" });
  const { pushManager } = await navigator.serviceWorker.ready;
  // An earlier one may be dead, or bound to another gateway's key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const options = { userVisibleOnly: true, applicationServerKey: form.dataset.key };
  const { endpoint, keys } = (await pushManager.subscribe(options)).toJSON();
  const id = (localStorage["pagr-push"] ??= crypto.randomUUID()); // It outlives a sign-in.
  return { id, endpoint, ...keys, name: [named(DEVICES), named(BROWSERS)].filter(Boolean).join(" ") };
}

form.prepare = () =>
  subscribe().catch((error) => {
    throw new Error(`Notifications were not turned on. ${error.message}`);
  });

async function isOn() {
  const registration = await navigator.serviceWorker.getRegistration("/");
  return "on" in form.dataset && Notification.permission === "granted" && registration?.pushManager.getSubscription();
}

if (!("serviceWorker" in navigator && "PushManager" in window && "Notification" in window)) {
  state.textContent = "This browser cannot take notifications here.";
} else if (Notification.permission === "denied") {
  state.textContent = BLOCKED;
} else if (await isOn()) {
  state.textContent = "They are on for this device.";
} else {
  button.hidden = false;
}
