// Tells the gateway this browser's time zone, so that a day in History is the person's own.
const cookie = `pagr-zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
const isSet = () => document.cookie.split("; ").includes(cookie);

if (!isSet()) {
  document.cookie = `${cookie}; path=/history; max-age=31536000; samesite=lax`;
  if (isSet() && new URLSearchParams(location.search).get("day")) location.reload();
}
