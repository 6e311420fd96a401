"""The steps of `pagr expose`. The password comes first, so that a wrong one changes nothing."""

from contextlib import suppress

import segno

from events.errors import PagrError, Refused
from pagr.cli.where import need_own_gateway
from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.setting_names import LOOPBACK_LINKS, SETTINGS, spell
from pagr.net.tailscale import Mount, Node, NotInstalled, Serving, Tailscale
from pagr.services import calls
from pagr.state.exposure import Exposure, free_port, our_mounts, read_exposure
from pagr.state.home import Home
from pagr.state.role import Role
from pagr.system.files import write_json
from pagr.system.terminal import done, say, warn

_ADDRESS = SETTINGS["public-url"]


def turn_on(home: Home, from_stdin: bool) -> None:
    need_own_gateway(home, "the dashboard", running=True)
    gateway, target, before = (
        GatewayAdmin(home),
        calls.GATEWAY_STATUS(home).url,
        read_exposure(home),
    )
    tailscale = Tailscale()
    node = tailscale.node()
    port = _choose_port(node, tailscale.serving(), before, target)
    url, old_url = node.url(port), gateway.settings().public_url
    proven = gateway.authorise(_ADDRESS.to(url), from_stdin)
    serving = tailscale.serving()  # The person may have sat long at the prompt.
    if _choose_port(node, serving, before, target) != port:
        raise Refused("What Tailscale serves has just changed.", "Run `pagr expose` again.")
    mount = Mount(port, node.name, "/", target)
    is_new = mount not in serving.mounts
    if before and old_url in (before.url, url):
        earlier_url = before.earlier_url
    else:
        earlier_url = None if old_url == url else old_url
    exposure = Exposure(url, target, earlier_url)
    try:
        if not before:  # So that nothing is ever served without a record.
            write_json(home.exposed, exposure)
        if is_new:
            tailscale.serve(node, port, target)
        write_json(home.exposed, exposure)
        gateway.change_settings(_ADDRESS.to(url), proven=proven)
    except BaseException:
        if not before:
            with suppress(PagrError):  # Then the record stays, for `--off` and the doctor.
                if is_new and mount in tailscale.serving().mounts:
                    tailscale.remove(mount)
                home.exposed.unlink(missing_ok=True)
        raise
    done(f"Tailscale serves the dashboard at {url}, to your tailnet only")
    done(f"public-url is {url}")
    if earlier_url:
        say(f"It was {earlier_url}, and `pagr expose --off` puts that back.")
    link = calls.NEW_SIGN_IN_LINKS(home).url
    say("\nWith Tailscale on, scan this with your phone. It signs in once, within 15 minutes:")
    say(f"\n  {link}\n")
    segno.make(link).terminal(compact=True, border=2)


def turn_off(home: Home, from_stdin: bool) -> None:
    exposure, gateway = read_exposure(home), GatewayAdmin(home)
    if exposure is None:
        say("`pagr expose` has set nothing up here, so nothing was changed.")
        return
    # A machine that has paired since then still has its old gateway's settings.
    if home.database.exists() and gateway.settings().public_url == exposure.url:
        settings = gateway.change_settings(_ADDRESS.to(exposure.earlier_url), from_stdin)
        if Role.of(home).has_gateway:
            done(f"public-url is {spell(settings.public_url)}")
            if settings.has_unreachable_links:
                warn(LOOPBACK_LINKS)
    try:
        stop_serving(home, exposure)
    except NotInstalled as missing:
        home.exposed.unlink()
        warn(f"{missing.message} If Tailscale still runs: {by_hand(exposure)}")
    except PagrError as error:
        hint = f"{error.hint} Then run `pagr expose --off` again."
        raise type(error)(error.message, hint) from None


def stop_serving(home: Home, exposure: Exposure) -> None:
    """Removes the one thing that `pagr expose` served, unless it was replaced, and the record."""
    tailscale = Tailscale()
    mounts = our_mounts(tailscale.node(), tailscale.serving(), exposure, None)
    for mount in mounts:
        tailscale.remove(mount)
    home.exposed.unlink()
    done(f"Tailscale {'no longer serves' if mounts else 'was not serving'} Pagr at {exposure.url}")


def by_hand(exposure: Exposure) -> str:
    return f"tailscale serve --https={exposure.port} --set-path=/ off"


def _choose_port(node: Node, serving: Serving, exposure: Exposure | None, target: str) -> int:
    ours = our_mounts(node, serving, exposure, target)
    for mount in serving.mounts:
        if mount.port in serving.public_ports and (mount in ours or mount.target == target):
            raise Refused(
                f"Funnel opens {node.url(mount.port)}, which leads to Pagr, to the whole internet.",
                f"Run `tailscale funnel --https={mount.port} off`, and then `pagr expose` again.",
            )
    if ours:  # Links and the phone's home screen already lead there.
        return min(ours, key=lambda mount: not exposure or mount.port != exposure.port).port
    port = free_port(serving, exposure, target)
    if port is None:
        hint = "`tailscale serve status` shows what. Turn one off, and run this again."
        raise Refused("Tailscale serves something on every port that Pagr would use.", hint)
    return port
