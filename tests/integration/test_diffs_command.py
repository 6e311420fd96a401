"""The machine's own switch for diffs."""


def test_it_is_off_until_enabled_here_and_goes_with_an_uninstall(pagr, dashboard):
    def is_on():
        return pagr.scratch.json_lines("status")[0]["diffs"]

    assert dashboard.post("/settings", name="diffs", value="on").status_code == 400
    assert not is_on()
    assert "masked" in pagr.scratch.pagr("diffs", "enable").stdout
    assert is_on() and "Diffs are on" in pagr.scratch.pagr("status").stdout
    pagr.scratch.pagr("diffs", "disable")
    assert pagr.scratch.json_lines("diffs") == [{"enabled": False}]
    pagr.scratch.pagr("uninstall", "--yes")
    assert not (pagr.home.root / "diffs.json").exists()
