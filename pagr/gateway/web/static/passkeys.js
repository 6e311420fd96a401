// Has the authenticator sign the gateway's challenge, then sends the form with its answer.
export async function askForPasskey(event) {
  event.preventDefault();
  const form = event.target;
  const ceremony = form.dataset.passkey;
  try {
    const body = new URLSearchParams({ csrf: form.elements.csrf.value });
    const reply = await fetch(`/passkeys/${ceremony}`, { method: "POST", body });
    if (reply.redirected) return location.assign(reply.url);
    const options = await reply.json();
    const publicKey =
      ceremony === "create"
        ? PublicKeyCredential.parseCreationOptionsFromJSON(options)
        : PublicKeyCredential.parseRequestOptionsFromJSON(options);
    form.elements.passkey.value = JSON.stringify(await navigator.credentials[ceremony]({ publicKey }));
    form.submit();
  } catch (error) {
    const notice = document.getElementById("error");
    document.querySelector(".notice[role=status]")?.remove();
    notice.textContent =
      error.name === "InvalidStateError"
        ? "This device already has a passkey for Pagr."
        : `The passkey did not work: ${error.message}`;
    notice.hidden = false;
    notice.scrollIntoView();
  }
}
