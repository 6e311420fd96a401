"""A name for a browser, such as "iPhone Safari", from what it says of itself."""

# The first that matches names it: each one's user agent also claims to be those after it.
_DEVICES = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "CrOS": "Chromebook",
    "Macintosh": "Mac",
    "Windows": "Windows",
    "Linux": "Linux",
}
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "SamsungBrowser/": "Samsung Internet",
    "Firefox/": "Firefox",
    "FxiOS/": "Firefox",
    "CriOS/": "Chrome",
    "Chrome/": "Chrome",
    "Safari/": "Safari",
}


def browser_name(user_agent: str) -> str:
    """Empty if it is none that we know. None of the header's own text is kept."""
    names = (
        next((name for sign, name in table.items() if sign in user_agent), "")
        for table in (_DEVICES, _BROWSERS)
    )
    return " ".join(filter(None, names))
