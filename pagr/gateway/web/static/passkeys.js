// Has the authenticator sign the gateway's challenge. Returns the field that carries its answer.
export async function signWithPasskey(form) {
  const ceremony = form.dataset.passkey;
  const body = new URLSearchParams({ csrf: form.elements.csrf.value });
  const reply = await fetch(`/passkeys/${ceremony}`, { method: "POST", body, signal: AbortSignal.timeout(30_000) }).catch(() => {
    throw new Error("The gateway cannot be reached, so nothing was done. Try again.");
  });
  if (reply.redirected) {
    location.assign(reply.url);
    return new Promise(() => {});
  }
  try {
    const options = await reply.json();
    const publicKey =
      ceremony === "create"
        ? PublicKeyCredential.parseCreationOptionsFromJSON(options)
        : PublicKeyCredential.parseRequestOptionsFromJSON(options);
    return { passkey: JSON.stringify(await navigator.credentials[ceremony]({ publicKey })) };
  } catch (error) {
    const isTwin = error.name === "InvalidStateError";
    throw new Error(isTwin ? "This device already has a passkey for Pagr." : `The passkey did not work: ${error.message}`);
  }
}
