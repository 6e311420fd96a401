"""Programs that run another. Each only finds its inner command, which is judged on its own."""

from actors.classifier.judging.arguments import parse_arguments, parse_flags
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import WRAPPER
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules import environment
from actors.classifier.shell.values import DOWNLOADED, STANDARD_INPUT, UNKNOWN_VALUE
from events.patterns import lazily

ELEVATED = Rule("system.elevated", "C", "runs with elevated privileges")
CONTAINER = Rule("container.use", "B", "operates containers")

_SHELL_FLAGS = parse_flags(
    "-- -[abcefhiklmnprstuvxBCEHPT] -[oO]= --rcfile=read --init-file=read --command=script"
)
_OPTION_OFF = lazily(r"\+[A-Za-z]+")
_XARGS_FLAGS = parse_flags(
    "-- -[0oprtx] -[IJ]=placeholder -[dELnPsRS]=data -[a]=read --max-args="
    " --max-procs= --delimiter=data --arg-file=read"
)
_CONTAINER_FLAGS = """-[ditT] --rm -[euwvpl]= --env= --user= --workdir= --volume= --publish= --name=
    --network= --platform= --entrypoint= --mount= --env-file=read"""
_COMPOSE = f"{_CONTAINER_FLAGS} -[fp]= --file= --project-name= --profile="
_ENV = "-[i0v] -[uP]= --unset= -[C]=folder --chdir=folder -[S]=script --split-string=script"


def _shell(call: Call) -> None:
    call.note(WRAPPER)
    args = [f"-{arg[1:]}" if _OPTION_OFF.fullmatch(arg) else arg for arg in call.args]
    parsed = parse_arguments(args, _SHELL_FLAGS, own_operands=0)
    for role, value in parsed.values:
        call.treat(role, value)
    first, others = parsed.rest[:1], parsed.rest[1:]
    if "-c" in parsed.flags and first:
        call.shell.variables.update({str(at): [value] for at, value in enumerate(others[:10])})
        call.shell.variables["@"] = [" ".join(others[1:])]
        call.treat("script", first[0])
    elif "-s" in parsed.flags or not first or first[0] in STANDARD_INPUT:
        call.take_input("script")
    else:
        call.treat("run", first[0])
    for value in others:
        call.treat("text", value)


def _xargs(call: Call) -> None:
    call.note(WRAPPER)
    parsed = parse_arguments(call.args, _XARGS_FLAGS, own_operands=0)
    placeholders = [value for role, value in parsed.values if role == "placeholder" and value]
    for role, value in parsed.values:
        if role == "read":
            call.treat(role, value)
    text = call.stdin.text or ""
    whole = placeholders or "-0" in parsed.flags  # Then blanks do not end an item.
    items = (text.splitlines() if whole else text.split())[:16]
    items = items or [DOWNLOADED if call.stdin.downloaded else UNKNOWN_VALUE]
    if not placeholders:
        call.run([*(parsed.rest or ["echo"]), *items])
    for item in items if placeholders else ():
        call.run([word.replace(placeholders[0], item) for word in parsed.rest])


def _env(call: Call) -> None:
    if all(arg in ("-0", "--null") or "=" in arg for arg in call.args) and not any(
        arg.startswith(("-S", "--split")) for arg in call.args
    ):
        environment.judge_listing(call)
    call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("sudo|doas|pkexec|run0", ELEVATED, "-[ughpCD]= --user=", "command"),
        Row("su|runuser|sudoedit", ELEVATED, "-[c]=script"),
        Row("env", WRAPPER, _ENV, "command"),
        Row("time", WRAPPER, "-[plv] -[f]=data -[o]=write", "command"),
        Row("nice|ionice|stdbuf", WRAPPER, "-[ncioe]=", "command"),
        Row("nohup|setsid|unbuffer|chronic|busybox", WRAPPER, "", "command"),
        Row("xcrun|rtk|cross-env|xvfb-run", WRAPPER, "", "command"),
        Row("arch -arm64|-x86_64|-arch", WRAPPER, "-arch= -[de]=", "command"),
        Row("sandbox-exec", WRAPPER, "-[fnpD]=data", "command"),
        Row("unshare|firejail|prlimit|fakeroot|faketty|eatmydata", WRAPPER, "", "command"),
        Row("proxychains|proxychains4|torsocks|valgrind|rlwrap|entr", WRAPPER, "", "command"),
        Row("dbus-run-session|systemd-inhibit|toybox|gtime|gnice|gnohup", WRAPPER, "", "command"),
        Row("chrt|faketime|setarch|envdir", WRAPPER, "", "text command"),
        Row("sshpass", WRAPPER, "-[p]=data -[f]=read", "command"),
        Row("script", WRAPPER, "-[aeq] -[c]=script --command=script", "write command"),
        Row("screen", WRAPPER, "-[dmL] -[St]=", "command"),
        Row("perf stat|record", WRAPPER, "-[erF]= -[o]=write", "command"),
        Row("watchexec", WRAPPER, "-[ewfi]= --exts= --watch=", "line"),
        Row("nodemon", WRAPPER, "-[x]=script --exec=script"),
        Row("at|batch", WRAPPER, "-[f]=run", stdin="script"),
        Row("asdf|rbenv|pyenv|nodenv|fnm|opam exec", WRAPPER, "--using=", "command"),
        Row("volta|pixi|rye|devbox|mamba|micromamba run", WRAPPER, "-[ne]= --node=", "command"),
        Row("rustup run", WRAPPER, "", "text command"),
        Row("nvm exec", WRAPPER, "", "text command"),
        Row("corepack", WRAPPER, "", "command"),
        Row("rtk proxy", WRAPPER, "", "command"),
        Row("caffeinate", WRAPPER, "-[dimsu] -[tw]=", "command"),
        Row("strace|ltrace|dtruss", WRAPPER, "-[ep]= -[o]=write", "command"),
        Row("timeout|gtimeout", WRAPPER, "-[sk]= --signal= --kill-after=", "text command"),
        Row("flock|chroot|taskset", WRAPPER, "-[w]= -[c]=script", "text command"),
        Row("watch|parallel", WRAPPER, "-[nj]= --interval=", "line"),
        Row("parallel :::", WRAPPER, "-[j]=", "script"),
        Row("pwsh|powershell", WRAPPER, "-c=script -Command=script -File=run", "run", "script"),
        Row("docker|podman container exec|run", CONTAINER, _CONTAINER_FLAGS, "text command"),
        Row("concurrently|hyperfine", WRAPPER, "", "script"),
        Row("dotenv", WRAPPER, "-[e]=read", "command"),
        Row("direnv exec", WRAPPER, "", "text command"),
        Row("nix-shell", WRAPPER, "--run=script --command=script"),
        Row("nix develop|shell -c|--command", WRAPPER, "", "command"),
        Row("tmux new|new-session|new-window|split-window|send-keys", WRAPPER, "-[stnc]=", "line"),
        Row("docker|podman|docker-compose", CONTAINER),
        Row("docker|podman exec|run", CONTAINER, _CONTAINER_FLAGS, "text command"),
        Row("docker|podman compose exec|run", CONTAINER, _COMPOSE, "text command"),
        Row("docker-compose exec|run", CONTAINER, _COMPOSE, "text command"),
        Row("docker|podman run|exec --privileged", ELEVATED),
    ),
    options={
        "docker|podman|docker-compose": "-f= --file= -H= --context= --profile= --project-name="
    },
    handlers={
        "sh|bash|zsh|dash|ksh|mksh|ash|fish|csh|tcsh": _shell,
        "xargs|gxargs": _xargs,
        "env": _env,
    },
)
