"""The Rust toolchain."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CHECK,
    CREDENTIALS,
    INSTALL,
    NETWORK,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    WRAPPER,
)
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

_CARGO = """-[qvr] -[pjF]= --package= --release --workspace --all --all-targets --all-features --lib
    --no-default-features --features= --bin= --bins --test= --tests --example= --examples --doc
    --locked --offline --frozen --quiet --verbose --no-run --no-fail-fast --no-deps --target=
    --manifest-path=read --target-dir=write --message-format= --exclude= --profile= --nocapture
    --ignored --include-ignored --exact --test-threads= --show-output --skip=data --list --jobs=
    --benches --bench= --keep-going --no-capture --document-private-items -[DWA]= --deny=
    --warn= --allow= --future-incompat-report"""
_TREE = f"{_CARGO} -[ie]= -d --invert= --edges= --depth= --duplicates --prefix= --format-version="
_DELEGATES = ("sqlx", "prisma")


def _cargo(call: Call) -> None:
    if call.args and call.args[0].startswith("+"):  # A missing toolchain is installed first.
        call.note(WRAPPER)
        call.args = call.args[1:]
    if call.args and call.args[0] in _DELEGATES:
        call.run(call.args)
    call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("cargo test|t|build|b|check|c|clippy|doc|bench", CHECK, _CARGO, "target"),
        Row("cargo nextest run|list", CHECK, f"{_CARGO} -E=data", "target"),
        Row("cargo tree|metadata|pkgid|locate-project|version", READ, _TREE, "none"),
        Row("cargo fmt --check", CHECK, "--all -[qv] -p= --package= --manifest-path=read", "none"),
        Row("cargo machete|verify-project", CHECK, "", "none"),
        Row("cargo fmt|fix|clean|package|rustc|rustdoc", REWRITE, "--target-dir=write"),
        Row("cargo new|init|vendor", REWRITE, "--name= --vcs= --edition=", "write"),
        Row("cargo run|r", SCRIPT_FILE),
        Row("cargo watch", WRAPPER, "-[s]=script --shell=script"),
        Row("cargo add|remove|rm|install|binstall|uninstall|update|upgrade|fetch", INSTALL),
        Row("cargo search|info|audit|outdated|deny", NETWORK, "", "data"),
        Row("cargo publish|yank|owner|release", RELEASE),
        Row("cargo workspaces|ws|lambda|shuttle publish|deploy", RELEASE),
        Row("cargo owner -l|--list", NETWORK),
        Row("cargo owner -a|--add|-r|--remove", RELEASE),
        Row("cargo login|logout", CREDENTIALS),
        Row("rustc", REWRITE, "-[o]=write --out-dir=write"),
        Row("rustfmt", REWRITE, "--edition=", "write"),
        Row("rustfmt --check", CHECK, "-- --edition=", "read"),
        Row("rustup toolchain|target|component|default|override|self", INSTALL),
        Row("rustup toolchain|target|component list", READ, "--installed -v", "none"),
        Row("rustup run", WRAPPER, "", "text command"),
        Row("wasm-pack|maturin|release-plz publish|upload|release", RELEASE),
    ),
    options={"cargo": "--color= --config=none -Z=none -C=none"},
    handlers={"cargo": _cargo},
)
