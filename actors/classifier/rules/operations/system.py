"""Administering the machine, the agents and Pagr itself."""

from actors.classifier.findings import Rule
from actors.classifier.rules.common import CONTROL, DESTROYS, DISK
from actors.classifier.table import Row, Subject

INSPECT = Rule("system.inspect", "B", "looks at the machine's state")
SIGNAL = Rule("system.signal", "B", "stops processes", (DESTROYS,))
ADMINISTER = Rule("system.change", "C", "changes the machine's services, users or settings")
POWER = Rule("system.power", "C", "shuts down or restarts the machine", (DESTROYS,))
PAGR = Rule("pagr.change", "C", "changes Pagr's settings or signs in to it")
PAGR_READ = Rule("pagr.read", "B", "asks Pagr something")
AGENT = Rule("agent.run", "B", "starts another agent")
UNGUARDED_AGENT = Rule("agent.unguarded", "C", "starts an agent that asks no permission")

SUBJECT = Subject(
    rows=(
        Row("ps|pgrep|lsof|top|netstat|ss|free|journalctl|dmesg", INSPECT, "*", "data"),
        Row("kill|pkill|killall", SIGNAL, "*", "data"),
        Row("shutdown|reboot|halt|poweroff", POWER),
        Row("mkfs|newfs|mke2fs|mkswap|wipefs|fdisk|sfdisk|sgdisk|parted|blkdiscard", DISK),
        Row("lvremove|vgremove|pvremove|cryptsetup", DISK),
        Row("diskutil ... erase*|partition*|zero*|reformat|secureErase|delete*", DISK),
        Row("zfs|zpool destroy", DISK),
        Row("useradd|userdel|usermod|adduser|deluser|groupadd|groupdel|passwd|visudo", ADMINISTER),
        Row("iptables|nft|ufw|pfctl|csrutil|spctl|nvram|modprobe|insmod|rmmod", ADMINISTER),
        Row("systemctl|launchctl|crontab", ADMINISTER),
        Row("systemctl|launchctl status|show|cat|list*|is-*|print*", INSPECT),
        Row("crontab -l", INSPECT),
        Row("service * start|stop|restart|reload", ADMINISTER),
        Row("defaults write|delete", ADMINISTER),
        Row("sysctl -w", ADMINISTER),
        Row("pagr", PAGR),
        Row("pagr status|classify|replay|log|doctor|ask|settings", PAGR_READ, "*", "data"),
        Row("pagr project|channel list", PAGR_READ),
        Row("pagr --help|-h|--version", PAGR_READ),
        Row("pagr * --help|-h|--version", PAGR),
        Row("pagr settings set", PAGR),
        Row("claude|codex", AGENT, "", "data", stdin="data"),
        Row("claude|codex config|mcp|plugin set|add*|remove|install|enable", CONTROL),
        Row("claude --dangerously-skip-permissions", UNGUARDED_AGENT),
        Row("codex --dangerously-bypass-approvals-and-sandbox|--yolo", UNGUARDED_AGENT),
    ),
)
