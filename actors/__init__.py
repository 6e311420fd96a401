"""The bridge's five actors. Disk, clock and links are passed in; `wiring` connects them."""
