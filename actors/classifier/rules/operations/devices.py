"""Phones, simulators, boards and virtual machines, and the commands that lose their data."""

from actors.classifier.judging.common import DESTROYS
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

DEVICE = Rule("device.use", "B", "operates a device or a simulator")
ERASE_DEVICE = Rule("device.erase", "C", "erases a device, or an app with its data", (DESTROYS,))
ERASE_MACHINE = Rule("machine.erase", "C", "deletes a virtual machine or its data", (DESTROYS,))

_DEVICES = """simctl devicectl idb ideviceinstaller ios-deploy cfgutil avdmanager android tidevice
    pymobiledevice3 gmtool sdb hdc"""
_BOARDS = "esptool|esptool.py|idf.py|nrfjprog|st-flash|pyocd|probe-rs|picotool"
_MACHINES = """multipass limactl colima orb orbctl tart utmctl prlctl lxc incus qm pct vmrun rdctl
    minikube kind k3d docker-machine crc ddev lando wp-env devpod distrobox microk8s VBoxManage
    vboxmanage virsh"""
_LOSES = "delete|destroy|rm|remove|purge|prune|reset|factory-reset|undefine|unregistervm|deleteVM"


def _any(names: str) -> str:
    return "|".join(names.split())


SUBJECT = Subject(
    rows=(
        Row("adb", DEVICE),
        Row("adb shell|exec-out", DEVICE, "", "line"),
        Row("adb pull", DEVICE, "", "text write"),
        Row("adb ... uninstall|--wipe_data|*MASTER_CLEAR|*FACTORY_RESET", ERASE_DEVICE),
        Row("pm clear|uninstall|remove-user", ERASE_DEVICE),
        Row("cmd package clear|uninstall", ERASE_DEVICE),
        Row("recovery --wipe_data", ERASE_DEVICE),
        Row("emulator -wipe-data", ERASE_DEVICE),
        Row("fastboot ... erase|format*|flash*|update|unlock*|lock|wipe*", ERASE_DEVICE),
        Row("fastboot -w", ERASE_DEVICE),
        Row(f"{_any(_DEVICES)} ... erase|delete|uninstall|restore|remove-app", ERASE_DEVICE),
        Row("simctl keychain ... reset", ERASE_DEVICE),
        Row("simctl delete unavailable", DEVICE),
        Row("ideviceinstaller|ios-deploy -U|--uninstall|--uninstall_only", ERASE_DEVICE),
        Row("flutter install --uninstall-only", ERASE_DEVICE),
        Row("idevicerestore|heimdall", ERASE_DEVICE),
        Row(f"{_BOARDS} ... erase*", ERASE_DEVICE),
        Row(f"{_BOARDS} --eraseall|--recover", ERASE_DEVICE),
        Row(f"{_any(_MACHINES)} {_LOSES}|vol-delete|vol-wipe|pool-delete", ERASE_MACHINE),
        Row(f"{_any(_MACHINES)} cluster|storage|disk|volume ... {_LOSES}", ERASE_MACHINE),
        Row("podman machine rm|reset", ERASE_MACHINE),
        Row("wp-env clean", ERASE_MACHINE),
        Row("ddev stop -R|--remove-data", ERASE_MACHINE),
        Row("wsl|wsl.exe --unregister", ERASE_MACHINE),
    ),
    options={"adb|fastboot": "-s= -t= -H= -P= -d -e", "virsh": "-c= --connect="},
)
