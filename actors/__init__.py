"""The bridge's five actors. Disk, clock and links are passed in; `wiring` connects them."""

import events  # noqa: F401 (it serves the old import paths)
