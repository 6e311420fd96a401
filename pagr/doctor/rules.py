"""The person's rules file."""

from pagr.audit.describe import counted
from pagr.services.diagnosis import Diagnoses, ok
from pagr.services.machine import Machine
from pagr.state.rule_file import RuleFile


def check(machine: Machine) -> Diagnoses:
    """The error of a file that cannot be read names the line, and becomes the finding."""
    if rules := RuleFile(machine.home).load():
        yield ok(f"The rules file is readable, and holds {counted(len(rules), 'rule')}.")
