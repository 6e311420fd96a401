"""Database clients and migration tools."""

from actors.classifier.call import Call
from actors.classifier.findings import Rule
from actors.classifier.rules.common import DROP_DATA, MIGRATION
from actors.classifier.table import Row, Subject

CLIENT = Rule("database.client", "B", "talks to a database")
_PSQL = "-[c]=sql --command=sql -[f]=read -[o]=write -[hpUdv]="


def _bare_sql(call: Call) -> None:
    call.note(CLIENT)
    call.treat("sql", " ".join([call.name, *call.args]))


SUBJECT = Subject(
    rows=(
        Row("psql|pgcli", CLIENT, _PSQL, stdin="sql"),
        Row("mysql|mariadb", CLIENT, "-[e]=sql --execute=sql -[huPD]=", stdin="sql"),
        Row("sqlite3|duckdb", CLIENT, "-cmd=sql -c=sql", "text sql", stdin="sql"),
        Row("mongo|mongosh", CLIENT, "--eval=sql", stdin="sql"),
        Row("redis-cli|valkey-cli", CLIENT, "-[hpnu]= -[a]=data", "sql", stdin="sql"),
        Row("clickhouse|clickhouse-client", CLIENT, "-[qQe]=sql --query=sql", stdin="sql"),
        Row("cqlsh|sqlcmd", CLIENT, "-[qQe]=sql --query=sql", stdin="sql"),
        Row("pg_dump|pg_restore|mysqldump|createdb", CLIENT, "-[f]=write --file=write"),
        Row("dropdb|dropuser", DROP_DATA),
        Row("mysqladmin ... drop", DROP_DATA),
        Row("prisma db|migrate", MIGRATION, stdin="sql"),
        Row("prisma migrate reset", DROP_DATA),
        Row("prisma db push --force-reset|--accept-data-loss", DROP_DATA),
        Row("supabase db|migration", MIGRATION),
        Row("supabase db reset --linked|--db-url", DROP_DATA),
        Row("alembic|flyway|liquibase|dbmate|goose", MIGRATION),
        Row("drizzle-kit|knex|sequelize|diesel|sqlx", MIGRATION),
        Row("flyway|dbmate|liquibase clean|drop|drop-all", DROP_DATA),
        Row("rails|django-admin db:*|migrate|makemigrations", MIGRATION),
        Row("rails|django-admin db:drop|db:reset|db:purge|flush|reset_db", DROP_DATA),
        Row("php artisan migrate*", MIGRATION),
        Row("php artisan migrate:fresh|migrate:reset|db:wipe", DROP_DATA),
    ),
    handlers={"drop|DROP|DELETE": _bare_sql},
)
