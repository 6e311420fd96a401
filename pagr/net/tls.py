"""Whose certificates this machine accepts from a gateway, a channel or a proxy."""

import ssl
from pathlib import Path

from events.errors import BadUsage


def client_context(ca_file: Path | None) -> ssl.SSLContext:
    """The system's authorities, or those in SSL_CERT_FILE, and those in `ca_file` besides."""
    context = ssl.create_default_context()
    if not context.get_ca_certs():  # The python.org build for macOS comes with none.
        import certifi

        context.load_verify_locations(certifi.where())
    if ca_file:
        try:
            context.load_verify_locations(ca_file)
        except OSError as error:
            cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
            hint = "It should be the PEM certificate of the authority that signed the gateway's."
            raise BadUsage(f"{ca_file} cannot be used: {cause}.", hint) from None
    return context


def root_cause(error: BaseException) -> BaseException:
    """Libraries wrap "connection refused", or what TLS disliked, in errors that say nothing."""
    while not isinstance(error, ssl.SSLError):
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        elif inner := error.__cause__ or (None if _is_plain(error) else error.__context__):
            error = inner
        else:
            break
    return error


def in_words(error: BaseException) -> str:
    cause = root_cause(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({cause.verify_message.rstrip('.')})"
    if isinstance(cause, ssl.SSLError):
        return f"TLS failed ({(cause.reason or 'no reason given').lower().replace('_', ' ')})"
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    return getattr(cause, "strerror", None) or str(cause) or type(cause).__name__


def _is_plain(error: BaseException) -> bool:
    return isinstance(error, OSError) and (error.errno is not None or error.__suppress_context__)
