// Shows each push, and sends a tapped button to the gateway. It caches nothing and serves no page.
const PATIENCE_MS = 15_000;
const UNREADABLE = { tag: "unreadable", at: 0, title: "Pagr", body: "Tap to see what is waiting.", page: "/" };

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("push", (event) => event.waitUntil(show(read(event.data))));
self.addEventListener("notificationclick", (event) => {
  const shown = event.notification.data;
  event.notification.close();
  event.waitUntil(event.action ? press(shown, event.action) : self.clients.openWindow(shown.page));
});

function read(data) {
  try {
    const message = data.json();
    return message.tag && message.title ? message : UNREADABLE;
  } catch {
    return UNREADABLE;
  }
}

// One at a time, since each looks at what the one before has shown.
let turn = Promise.resolve();
function show(message) {
  return (turn = turn.catch(() => {}).then(() => replace(message)));
}

// It always shows something: iOS takes the permission away after pushes that do not.
async function replace(message) {
  const earlier = await self.registration.getNotifications({ tag: message.tag }).catch(() => []);
  const newer = earlier.find((other) => other.data?.at > message.at);
  const shown = newer ? { ...newer.data, silent: true } : message;
  for (const other of earlier) other.close(); // On iOS a tag replaces nothing.
  await self.registration.showNotification(shown.title, {
    tag: shown.tag,
    body: shown.body,
    data: shown,
    icon: "/static/icon-192.png",
    actions: (shown.buttons ?? []).map(([title, action]) => ({ title, action })),
    silent: Boolean(shown.silent),
    requireInteraction: Boolean(shown.waits),
  });
}

async function press(shown, token) {
  // Under its own tag, so that no later push hides it.
  const refused = (why) => ({ ...shown, tag: `late-${shown.tag}`, title: `Nothing was done: ${why}`, buttons: [] });
  let next;
  try {
    const reply = await fetch("/channels/push/press", {
      method: "POST",
      body: new URLSearchParams({ csrf: shown.csrf, token }),
      redirect: "manual",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (reply.type === "opaqueredirect") next = refused("you are signed out");
    else if (reply.status === 403) next = refused("this is from an earlier sign-in");
    else if (reply.status === 409) next = refused((await reply.json()).refusal);
    else if (reply.ok) next = await reply.json();
  } catch {
    // It may have arrived all the same, so this cannot say that nothing was done.
  }
  // The request stays as it was, buttons and all, for another try.
  const asked = shown.asked ?? shown.title;
  await show(next ?? { ...shown, asked, title: `Not confirmed, try again · ${asked}` });
}
