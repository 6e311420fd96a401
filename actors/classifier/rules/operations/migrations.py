"""Schema migration tools, and their commands that discard a database."""

from actors.classifier.rules.common import DEPLOY, DROP_DATA, MIGRATION
from actors.classifier.table import Row, Subject

_SEQUELIZE = "sequelize|sequelize-cli"

SUBJECT = Subject(
    rows=(
        Row("prisma db|migrate", MIGRATION, stdin="sql"),
        Row("prisma migrate reset", DROP_DATA),
        Row("prisma db push --force-reset|--accept-data-loss", DROP_DATA),
        Row("supabase db|migration", MIGRATION),
        Row("supabase db push", DEPLOY),
        Row("supabase db push --local", MIGRATION),
        Row("supabase migration up|down|repair --linked|--db-url", DEPLOY),
        Row("supabase db reset --linked|--db-url", DROP_DATA),
        Row("atlas migrate|schema", MIGRATION),
        Row("atlas schema clean", DROP_DATA),
        Row("alembic|flyway|liquibase|dbmate|goose|sqitch|node-pg-migrate", MIGRATION),
        Row(f"drizzle-kit|knex|{_SEQUELIZE}|diesel|sqlx|typeorm|mikro-orm", MIGRATION),
        Row("flyway|dbmate|liquibase ... clean|drop|drop-all|dropAll", DROP_DATA),
        Row("diesel|sqlx database|db drop|reset", DROP_DATA),
        Row(f"{_SEQUELIZE} db:drop|db:migrate:undo:all", DROP_DATA),
        Row("typeorm|mikro-orm schema:drop|schema:fresh|migration:fresh", DROP_DATA),
        Row("migrate ... drop -database|-path", DROP_DATA),
        Row("rails|django-admin db:*|migrate|makemigrations", MIGRATION),
        Row("rails ... db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset", DROP_DATA),
        Row("django-admin flush|reset_db", DROP_DATA),
        Row("php artisan migrate*", MIGRATION),
        Row("php artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe", DROP_DATA),
    ),
)
