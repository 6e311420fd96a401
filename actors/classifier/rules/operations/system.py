"""Administering macOS and Linux."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import BROAD_DESTRUCTION, CREDENTIALS, DESTROYS, DISK
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

INSPECT = Rule("system.inspect", "B", "looks at the machine's state")
SIGNAL = Rule("system.signal", "B", "stops processes", (DESTROYS,))
ADMINISTER = Rule("system.change", "C", "changes the machine's services, users or settings")
POWER = Rule("system.power", "C", "shuts down or restarts the machine", (DESTROYS,))

_CONTROLLERS = "hostnamectl|timedatectl|localectl|loginctl|resolvectl|machinectl|bootctl"
_SERVICE_VERBS = "start|stop|restart|reload|force-reload|enable|disable"
_FIREWALLS = "iptables|ip6tables|nft|ufw|pfctl|firewall-cmd"


def _kill(call: Call) -> None:
    """As a target, -1 is every process and 1 is init. As the first argument, -1 is a signal."""
    if "-1" in call.args[1:] or (call.args[-1:] == ["1"] and "-l" not in call.args):
        call.note(BROAD_DESTRUCTION)
    call.follow_table()


def _flag_verbs(call: Call) -> None:
    """macOS tools whose subcommands are flags, such as `-getdnsservers` and `-setdnsservers`."""
    verb = next(iter(call.args), "-help").lstrip("-")
    reads = verb.startswith(("get", "list", "show", "print", "help", "version"))
    call.follow_table(otherwise=INSPECT if reads else ADMINISTER)


def _systemctl(call: Call) -> None:
    call.follow_table(otherwise=ADMINISTER if call.words() else INSPECT)


SUBJECT = Subject(
    rows=(
        Row("ps|pgrep|lsof|top|netstat|ss|free|journalctl|dmesg", INSPECT, "*", "data"),
        Row("journalctl --vacuum-time|--vacuum-size|--vacuum-files", ADMINISTER),
        Row("kill|pkill|killall", SIGNAL, "*", "data"),
        Row("shutdown|reboot|halt|poweroff|telinit|kexec|killall5", POWER),
        Row("systemctl|launchctl *reboot|poweroff|halt|kexec|suspend|hibernate", POWER),
        # Disks
        Row("mkfs|newfs|mke2fs|mkswap|mkdosfs|wipefs|blkdiscard|cryptsetup|resize2fs", DISK),
        Row("fdisk|sfdisk|cfdisk|gdisk|sgdisk|parted", DISK),
        Row("fdisk|sfdisk|parted -l|--list", INSPECT),
        Row("lvremove|vgremove|pvremove|lvreduce|lvresize|pvcreate|grub-install", DISK),
        Row("mdadm --create|--zero-superblock|--stop|--remove|--fail", DISK),
        Row("nvme format|sanitize", DISK),
        Row("asr restore", DISK),
        Row("diskutil ... erase*|partition*|zero*|random*|reformat|secureErase|delete*", DISK),
        Row("diskutil ... resize*|split*|merge*|repairDisk", DISK),
        Row("zfs|zpool destroy|rollback|labelclear", DISK),
        Row("zpool create|remove|detach|replace", DISK),
        Row("btrfs subvolume|device delete|remove", DISK),
        Row("tmutil delete*|thin*|disable|restore|*destination", ADMINISTER),
        Row("mount|swapon|swapoff ... /*", ADMINISTER),
        # Users
        Row("useradd|userdel|usermod|adduser|deluser|groupadd|groupdel|groupmod", ADMINISTER),
        Row("addgroup|delgroup|gpasswd|chsh|chage|visudo|vipw|sysadminctl|dseditgroup", ADMINISTER),
        Row("passwd|chpasswd|smbpasswd", CREDENTIALS),
        Row("dscl -create|-delete|-append|-change|-merge|-passwd", ADMINISTER),
        Row("dscl * create|delete|append|change|merge|passwd", ADMINISTER),
        # Services and schedules
        Row("systemctl|launchctl status|show|cat|list*|is-*|print*|get*|help|version", INSPECT),
        Row("systemctl|launchctl show-environment|blame|dumpstate|procinfo", INSPECT),
        Row("crontab|systemd-run|update-rc.d|chkconfig|rc-update|atrm", ADMINISTER),
        Row("crontab -l", INSPECT),
        Row(f"service|rc-service * {_SERVICE_VERBS}", ADMINISTER),
        Row(f"supervisorctl|apachectl|apache2ctl {_SERVICE_VERBS}|graceful|shutdown", ADMINISTER),
        Row("nginx -s", ADMINISTER),
        Row(f"{_CONTROLLERS} set-*|kill*|terminate*|*-linger|install|remove|poweroff", ADMINISTER),
        # Networking
        Row(_FIREWALLS, ADMINISTER),
        Row("iptables|ip6tables -L|-S|--list|--list-rules", INSPECT),
        Row("nft|ufw list|status|show|version", INSPECT),
        Row("firewall-cmd --state|--list-all|--list-ports|--list-services", INSPECT),
        Row("ip|tc|route ... add|del|delete|set|flush|change|replace", ADMINISTER),
        Row("ifconfig * up|down|inet|alias|destroy|ether", ADMINISTER),
        Row("nmcli ... add|delete|modify|up|down|on|off|connect|disconnect", ADMINISTER),
        Row("nmcli ... show-password", CREDENTIALS),
        Row("nmcli --show-secrets", CREDENTIALS),
        # The kernel, and the system's protections and settings
        Row("csrutil|spctl|nvram|fdesetup|tccutil|setenforce|setsebool|setcap", ADMINISTER),
        Row("modprobe|insmod|rmmod|kextload|kextunload|update-grub", ADMINISTER),
        Row("update-ca-certificates|update-ca-trust|dpkg-reconfigure", ADMINISTER),
        Row("update-alternatives --set|--install|--remove|--config", ADMINISTER),
        Row("csrutil|fdesetup status", INSPECT),
        Row("spctl --status|--assess|-a", INSPECT),
        Row("nvram -p", INSPECT),
        Row("defaults ... write|delete|import|rename", ADMINISTER),
        Row("gsettings|dconf set|reset|write|load", ADMINISTER),
        Row("sysctl -w|--write|-p|--system", ADMINISTER),
        Row("sysctl *=*", ADMINISTER),
        Row("scutil --set", ADMINISTER),
        Row("pmset -a|-b|-c", ADMINISTER),
        Row("softwareupdate -i|--install|--install-rosetta", ADMINISTER),
        Row("installer -pkg|-package", ADMINISTER),
        Row("profiles install|remove|renew", ADMINISTER),
        Row("xcode-select -s|--switch|-r|--reset", ADMINISTER),
    ),
    options={"systemctl": "-t= --type= --state= -p= --property= -H= --host= -M= --machine="},
    handlers={
        "kill": _kill,
        "networksetup|systemsetup": _flag_verbs,
        "systemctl|launchctl": _systemctl,
    },
)
