"""The .NET toolchain."""

from actors.classifier.rules.common import (
    CHECK,
    CREDENTIALS,
    DROP_DATA,
    INSTALL,
    MIGRATION,
    READ,
    RELEASE,
    REWRITE,
    TASK,
)
from actors.classifier.table import Row, Subject

_OUTPUT = "-o=write --output=write"
_BUILD = f"""{_OUTPUT} -c= --configuration= -f= --framework= -v= --verbosity= -r= --runtime=
    --no-restore --no-build --no-incremental --nologo --filter=data --list-tests"""

SUBJECT = Subject(
    rows=(
        Row("dotnet test|build", CHECK, _BUILD, "target"),
        Row("dotnet --info|--list-sdks|--list-runtimes", READ, "", "none"),
        Row("dotnet format|new|clean|pack|sln", REWRITE, _OUTPUT),
        Row("dotnet format --verify-no-changes", CHECK, "--no-restore", "target"),
        Row("dotnet run|watch|publish|msbuild", TASK, _OUTPUT),
        Row("dotnet restore|tool|workload|package", INSTALL),
        Row("dotnet ef", MIGRATION),
        Row("dotnet ef database drop", DROP_DATA),
        Row("dotnet user-secrets|user-jwts|dev-certs", CREDENTIALS),
        Row("dotnet nuget push|delete", RELEASE),
        Row("dotnet nuget add|update -p|--password", CREDENTIALS),
        Row("nuget push|delete", RELEASE),
        Row("nuget setapikey|setApiKey", CREDENTIALS),
        Row("nuget install|restore|update", INSTALL),
    ),
)
