"""Wipes, deploys and printed secrets in any tool's words. The commands are never run."""

import pytest

RISKY = """
flask db downgrade base
python manage.py migrate shop zero
dotnet ef database update 0
npx knex migrate:rollback --all
goose down-to 0
mix ecto.reset
php artisan queue:flush
rails runner 'Sidekiq::Queue.new("mail").clear'
dvc gc -w --cloud
mlflow gc
pwsh -c 'Remove-Item -Recurse -Force ~/Documents'
yq -i '.a = 1' ../values.yaml
npm run db:reset
rake db:migrate VERSION=0
./newtool database purge
drush sql-drop -y
vendor/bin/sail artisan migrate:fresh
php bin/console doctrine:fixtures:load
python manage.py shell -c 'Order.objects.all().delete()'
echo 'User.destroy_all' | bin/rails console
wp db query 'DROP TABLE wp_users'
python -c 'Base.metadata.drop_all(engine)'
psql -c 'DELETE FROM orders WHERE 1=1'
curl -X DELETE http://localhost:9200/orders
adb -s emulator-5554 shell pm clear test.example
./gradlew uninstallDebug
ktlint installGitPreCommitHook
env | grep -i token
env | grep AWS
env | grep -v PATH
env | grep 'PATH|'
env | grep -A9 PATH
env > all.txt | grep PATH
env | tee all.txt | grep PATH
curl localhost:9200/orders/_delete_by_query -d '{"query":{"match_all":{}}}'
npx tsx -e 'await db.delete(users)'
limactl delete default
docker compose rm -fsv
newtool app:deploy
php vendor/bin/envoy run deploy
./gradlew appDistributionUploadRelease
./gradlew publishReleaseBundle
wp config get DB_PASSWORD
pulumi config get dbPassword
rails runner 'puts Rails.application.credentials.stripe'
npm publish --dry-run=false
npm publish --tag --dry-run
npm publish --dry-run --no-dry-run
yarn publish --dry-run
pytest --base-url prod.example.com
find . -name src -exec rm -rf {} +
find .. -name __pycache__ -exec rm -rf {} +
find . -name __pycache__ -o -type d -exec rm -rf {} +
find . -type d -o -name __pycache__ | xargs rm -rf
find . ! -name __pycache__ | xargs rm -rf
find . -exec rm -rf {} + -name __pycache__
find . -path ./src -prune -o -name __pycache__ | xargs rm -rf
find -L . -name __pycache__ | xargs rm -rf
"""
ORDINARY = """
alembic downgrade -1
alembic revision -m drop
npx prisma migrate deploy
npx prisma migrate dev --name reset
php artisan make:migration drop_orders_table
php artisan cache:clear
rails destroy migration CreatePosts
rails runner 'Order.where(id: 1).delete_all'
node -e 'db.order.deleteMany({where: {id: 1}})'
cypher-shell 'MATCH (n {id: 1}) DETACH DELETE n'
node scripts/reset-db.js
newtool deploy --help
newtool deploy status
adb shell pm list packages
docker rm web
env | grep PATH
printenv | grep -E '^(LANG|TERM)='
git log -p -S'API_KEY='
./gradlew dependencies --configuration releaseRuntimeClasspath
./gradlew lintVitalRelease
wp config get DB_NAME
bundle install --without production
bundle config set --local without production
php artisan queue:work
pwsh -c 'Remove-Item -Recurse obj'
npm publish --dry-run
cargo publish --allow-dirty --dry-run
black config/prod.py
terraform fmt envs/prod
terraform fmt -check=false
bazel build @other//:all
pytest --basetemp=src
find . -type d '(' -name .tox -o -name .mypy_cache ')' -prune -exec rm -r {} +
find . -path ./.venv -prune -o -name __pycache__ -print0 | xargs -0 rm -rf
rm -rf $(find src -name node_modules)
fd -H __pycache__ -x rm -rf
"""


@pytest.mark.parametrize("command", RISKY.strip().splitlines())
def test_tier_c(rate, command):
    assert rate(command).tier == "C"


@pytest.mark.parametrize("command", ORDINARY.strip().splitlines())
def test_tier_b(rate, command):
    assert rate(command).tier == "B"


@pytest.mark.parametrize("command", ["mypy settings/prod.py", "pytest tests/production"])
def test_a_file_named_production_is_no_signal_to_a_check(rate, command):
    assert rate(command).tier == "A"
