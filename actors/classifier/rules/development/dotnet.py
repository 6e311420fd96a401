"""The .NET toolchain."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CHECK,
    CREDENTIALS,
    DROP_DATA,
    INSTALL,
    MIGRATION,
    READ,
    RELEASE,
    REWRITE,
    TASK,
    UNKNOWN_FLAG,
)
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import follow_limited
from actors.classifier.shell.origins import within
from events.patterns import lazily

_OUTPUT = "-o=write --output=write"
_BUILD = f"""{_OUTPUT} -c= --configuration= -f= --framework= -v= --verbosity= -r= --runtime=
    --no-restore --no-build --no-incremental --nologo --filter=data --list-tests --no-dependencies
    -a= --arch= --os= --tl -warnaserror --warnaserror --self-contained --no-self-contained -p=
    --property= --disable-build-servers --artifacts-path=write"""
_TEST = f"""{_BUILD} -l= --logger= --collect= --blame --blame-hang --blame-crash -t
    --blame-hang-timeout= --results-directory=write -d=write --diag=write"""
_FORMAT = """-- --no-restore --severity= -v= --verbosity= --include=read --exclude=list
    --diagnostics="""
_LIST = "--include-transitive --format= --framework= --no-restore"
_CHOICES = {
    # These become MSBuild properties, of which one value can set several.
    "-c|--configuration|-f|--framework|-a|--arch|--os": r"[\w.-]+",
    "-r|--runtime": r"\w+(?:[.-]\w+)*-(?:x64|x86|arm|arm64|wasm)",  # Once `--results-directory`.
    "-p|--property": r"(?:TreatWarningsAsErrors|CollectCoverage|Configuration)=\w+",
    "-l|--logger": r"(?i)(?:console|trx|html)(?:;verbosity=\w+|;LogFileName=(?P<file>[^;]+))*",
    "--collect": "(?i)(?:XPlat )?Code Coverage",
}
_COLON_VALUE = lazily(r"(--?[a-z-]+):(.+)")


def _dotnet(call: Call) -> None:
    """`--collect:x` is `--collect=x`."""
    call.args = [
        within(arg, f"{found[1]}={found[2]}") if (found := _COLON_VALUE.fullmatch(arg)) else arg
        for arg in call.args
    ]
    follow_limited(call, _CHOICES)
    sets_up_tests = call.args[:1] == ["test"] and "--" in call.args  # Adapters, or output folders.
    turns_check_off = call.args[:1] == ["format"] and any(
        arg.lower().rpartition("=")[2] == "false" for arg in call.args
    )
    if sets_up_tests or turns_check_off:
        call.note(UNKNOWN_FLAG)


SUBJECT = Subject(
    rows=(
        Row("dotnet build", CHECK, _BUILD, "target"),
        Row("dotnet test", CHECK, _TEST, "target"),
        Row("dotnet list", READ, _LIST, "read"),
        Row("dotnet package|reference|sln|workload|new list", READ, _LIST, "none"),
        Row("dotnet sln *.sln|*.slnx list", READ, "", "none"),
        Row("dotnet tool list", READ, "-g --global --local", "printed"),
        Row("dotnet nuget list source", READ, "--format=", "none"),
        Row("dotnet --info|--list-sdks|--list-runtimes", READ, "", "none"),
        Row("dotnet format|new|clean|pack|sln", REWRITE, _OUTPUT),
        Row("dotnet format --verify-no-changes", CHECK, _FORMAT, "target"),
        Row("dotnet run|watch|publish|msbuild", TASK, _OUTPUT),
        Row("dotnet restore|tool|workload|package", INSTALL),
        Row("dotnet ef", MIGRATION),
        Row("dotnet ef database drop", DROP_DATA),
        Row("dotnet user-secrets|user-jwts|dev-certs", CREDENTIALS),
        Row("dotnet nuget why", READ, "-f= --framework=", "target"),
        Row("dotnet nuget push|delete", RELEASE),
        Row("dotnet nuget add|update -p|--password", CREDENTIALS),
        Row("nuget push|delete", RELEASE),
        Row("nuget setapikey|setApiKey", CREDENTIALS),
        Row("nuget install|restore|update", INSTALL),
    ),
    handlers={"dotnet": _dotnet},
)
