"""Database clients."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREDENTIALS, DEPLOY, DROP_DATA
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

CLIENT = Rule("database.client", "B", "talks to a database")

_PSQL = "-[c]=sql --command=sql -[f]=read --file=read -[oL]=write --output=write -[hpUdv]="
_REDIS = "redis-cli|valkey-cli|keydb-cli"
_DUMP = "-[f]=write --file=write --result-file=write --out=write -o=write"


def _bare_sql(call: Call) -> None:
    call.note(CLIENT)
    call.treat("sql", " ".join([call.name, *call.args]))


SUBJECT = Subject(
    rows=(
        Row("psql|pgcli|usql|ysqlsh", CLIENT, _PSQL, stdin="sql"),
        Row("mysql|mariadb|mycli|mysqlsh", CLIENT, "-[e]=sql --execute=sql -[huPD]=", stdin="sql"),
        Row("sqlite3|duckdb|litecli", CLIENT, "-cmd=sql -c=sql", "text sql", stdin="sql"),
        Row("mongo|mongosh", CLIENT, "--eval=sql", stdin="sql"),
        Row(_REDIS, CLIENT, "-[hpnu]= -[a]=data --rdb=write", "sql", stdin="sql"),
        Row(f"{_REDIS} ... shutdown|SHUTDOWN|replicaof|REPLICAOF|failover|FAILOVER", DEPLOY),
        Row(f"{_REDIS} ... config|CONFIG set|SET", DEPLOY),
        Row(f"{_REDIS} ... acl|ACL setuser|SETUSER|deluser|DELUSER", CREDENTIALS),
        Row("clickhouse|clickhouse-client", CLIENT, "-[qQe]=sql --query=sql", stdin="sql"),
        Row("cqlsh|sqlcmd|snowsql", CLIENT, "-[qQe]=sql --query=sql --execute=sql", stdin="sql"),
        Row("cockroach|trino|presto|beeline", CLIENT, "-[e]=sql --execute=sql", stdin="sql"),
        Row("sqlplus|cypher-shell", CLIENT, "", "sql", stdin="sql"),
        Row("turso db shell", CLIENT, "", "text sql", stdin="sql"),
        Row("pg_dump|pg_dumpall|mysqldump|mariadb-dump|mongodump|mongoexport", CLIENT, _DUMP),
        Row("pg_restore|createdb|mongorestore|mongoimport|pg_isready|mysqladmin", CLIENT, _DUMP),
        Row("pg_restore -c|--clean", DROP_DATA),
        Row("mongorestore|mongoimport --drop", DROP_DATA),
        Row("dropdb|dropuser|pg_dropcluster|pg_resetwal", DROP_DATA),
        Row("dropdb|dropuser --help|--version", CLIENT),
        Row("mysqladmin|mariadb-admin ... drop", DROP_DATA),
        Row("mysqladmin|mariadb-admin ... password", CREDENTIALS),
        Row("mysqladmin|mariadb-admin ... shutdown", DEPLOY),
        Row("nodetool decommission|removenode|assassinate|drain", DEPLOY),
        Row("sqlite-utils drop-table|drop-view", DROP_DATA),
    ),
    handlers={"drop|DROP|DELETE": _bare_sql},
)
