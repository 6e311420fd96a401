"""What Pagr can do with Gemini CLI."""

from pagr.agents.abilities import Ability
from pagr.agents.spec import AgentSpec, Driver


def _driver() -> Driver:
    from pagr.agents.gemini.run import AGENT

    return AGENT


SPEC = AgentSpec(
    name="gemini",
    title="Gemini CLI",
    spoken=("gemini", "gemini cli"),
    driver=_driver,
    resume_command="gemini --resume {}",
    session_variables=("GEMINI_CLI",),
    provider_variables=lambda: (
        "GEMINI_API_KEY",
        "GEMINI_MODEL",
        "GEMINI_CLI_HOME",
        "GOOGLE_API_KEY",
        "GOOGLE_APPLICATION_CREDENTIALS",
        "GOOGLE_CLOUD_PROJECT",
        "GOOGLE_CLOUD_LOCATION",
        "GOOGLE_GEMINI_BASE_URL",
        "GOOGLE_GENAI_USE_*",
    ),
    cannot={
        Ability.TERMINAL: "A hook's allow still opens its dialog",
        Ability.RECEIPTS_IN_RUNS: "It gives no exit code",
    },
)
