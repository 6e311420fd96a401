"""For an agent that loads each file in a folder, so that Pagr's can be one of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from events.errors import PagrError
from pagr.agents.hook_settings import Json, is_ours, unreadable, unwritable
from pagr.agents.installation import Installation
from pagr.state.home import Home
from pagr.system.files import replace_file


@dataclass(frozen=True, kw_only=True)
class OwnFileInstallation(Installation):
    """The person's settings are never opened. `file_name` may lead through a folder."""

    render: Callable[[dict[str, Json]], str]  # The whole file, given each event's entry.
    find_command: Callable[[str], str | None]  # The asking command, in what `render` once gave.

    def installed_command(self) -> str | None:
        text = self._our_text()
        return None if text is None else self.find_command(text)

    def is_installed(self, home: Home) -> bool:
        return self._our_text() == self.render(self.entries(home))

    def install(self, home: Home) -> bool:
        if self.is_installed(home):
            return False
        path = self.settings_path()
        if path.exists() and path.stat().st_size and self._our_text() is None:
            raise PagrError(
                f"{path} exists, and Pagr did not write it.",
                "Pagr left it as it is. Rename it and run the command again.",
            )
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(path, self.render(self.entries(home)).encode())
        except OSError as error:
            raise unwritable(path, error) from error
        return True

    def uninstall(self) -> bool:
        if self._our_text() is None:
            return False
        path = self.settings_path()
        try:
            path.unlink()
            if path.parent != self.folder() and not any(path.parent.iterdir()):
                path.parent.rmdir()
        except OSError as error:
            if path.exists():
                raise unwritable(path, error) from error
        return True

    def _our_text(self) -> str | None:
        try:
            text = self.settings_path().read_text("utf-8-sig", errors="replace")
        except FileNotFoundError:
            return None
        except OSError as error:
            raise unreadable(self.settings_path(), str(error.strerror)) from error
        return text if is_ours({"command": text}) else None
