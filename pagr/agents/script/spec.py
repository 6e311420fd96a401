"""A script only asks. It has no settings to install into, and cannot be started."""

from pagr.agents.spec import Adapter, AdapterContext, AgentSpec


def _adapter(context: AdapterContext) -> Adapter:
    from pagr.agents.script.adapter import ScriptAdapter

    return ScriptAdapter(context.port.waiters, context.input_key).serve


SPEC = AgentSpec(name="script", title="Script", adapter=_adapter)
