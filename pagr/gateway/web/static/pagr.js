// Everything but passkeys, notifications, drafts and live updates works without scripts.
import { guardLinks } from "./connection.js";
import { keepCountingDown } from "./countdown.js";
import { keepDrafts } from "./drafts.js";
import { followFinger } from "./finger.js";
import { sendFormsInPlace } from "./forms.js";
import { keepLive } from "./pending.js";
import { keepRefreshing } from "./refreshing.js";
import { settleWhatMoves } from "./settling.js";
import { showLocalTimes } from "./times.js";

keepDrafts();
sendFormsInPlace();
guardLinks();
followFinger();
settleWhatMoves();
showLocalTimes(document);
const cards = document.getElementById("cards");
if (cards) keepCountingDown(cards);
if (cards?.matches("[data-live]")) keepLive(cards);
else keepRefreshing();
