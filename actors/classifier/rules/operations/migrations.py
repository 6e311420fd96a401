"""Frameworks' consoles and migration tools. `rules/signs.py` judges what no row here lists."""

from actors.classifier.judging.common import CREDENTIALS, DEPLOY, DROP_DATA, MIGRATION
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

LOCAL_RESET = Rule("database.local-reset", "B", "rebuilds the local development database")

_TOOLS = """alembic flyway liquibase dbmate goose sqitch node-pg-migrate drizzle-kit knex sequelize
    sequelize-cli diesel sqlx typeorm mikro-orm migrate phinx db-migrate aerich yoyo sql-migrate
    dotnet-ef graphile-migrate sea-orm-cli tern"""

SUBJECT = Subject(
    rows=(
        Row("prisma db|migrate", MIGRATION, stdin="sql"),
        Row("prisma db push --force-reset|--accept-data-loss", DROP_DATA),
        Row("supabase db|migration", MIGRATION),
        Row("supabase db reset", LOCAL_RESET),
        Row("supabase db push", DEPLOY),
        Row("supabase db push --local", MIGRATION),
        Row("supabase migration up|down|repair --linked|--db-url", DEPLOY),
        Row("supabase db reset --linked|--db-url", DROP_DATA),
        Row("supabase stop --no-backup", DROP_DATA),
        Row("atlas migrate|schema", MIGRATION),
        Row("|".join(_TOOLS.split()), MIGRATION),
        Row("sqitch revert|rebase", DROP_DATA),  # Without a target, it reverts everything.
        Row("rails|django-admin db:*|migrate|makemigrations", MIGRATION),
        Row("rails ... db:schema:load|db:structure:load|db:seed:replant", DROP_DATA),
        Row("rails secret|credentials:*|encrypted:*", CREDENTIALS),
        Row("django-admin flush|reset_db|reset_schema", DROP_DATA),
        Row("django-admin diffsettings|print_settings|drf_create_token", CREDENTIALS),
        Row("php artisan migrate*", MIGRATION),
        Row("php|sail artisan env:*crypt|key:generate|passport:keys|jwt:secret", CREDENTIALS),
        Row("php|sail artisan config:show app|database*|services*|mail*", CREDENTIALS),
        Row("php|symfony ... *:fixtures:load", DROP_DATA),  # It purges the database first.
        Row("php|symfony ... *:fixtures:load --append", MIGRATION),
        Row("wp config list|shuffle-salts", CREDENTIALS),
        Row("drush ... si|site:install|site-install|sql:create|sql-create", DROP_DATA),
        Row("drush ... sql:connect|sql-connect|sql:conf|uli|user:login", CREDENTIALS),
        Row("airflow connections get|export|list", CREDENTIALS),
        Row("jupyter server|notebook|lab list", CREDENTIALS),  # Each address holds its token.
    ),
)
