"""The commands that destroy a database, a volume or infrastructure, as patterns.

A pattern is a program, its first operands in order, and options that may stand anywhere. `a|b` is either word, and a
word may hold `*`. `...` passes over any operands. `NAMES` at the end says that the remaining operands are what is
destroyed. `HERE` says that the directory decides what is. A program also needs its name in `shell/cues.py`.
"""

DATABASE = "erases data in a database"
VOLUMES = "deletes volumes, with the data in them"
INFRASTRUCTURE = "destroys infrastructure"

_DOCKER = "docker|podman|nerdctl"
_DJANGO = "manage.py|django-admin|django"
_TERRAFORM = "terraform|tofu|terragrunt"
_RAILS_TASKS = (
    "db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset|db:truncate_all|db:seed:replant"
    "|db:schema:load|db:schema:load:*|db:structure:load"
)

PATTERNS = {
    DATABASE: (
        "dropdb|pg_dropcluster NAMES",
        "pg_restore -c|--clean",
        "mysqladmin|mariadb-admin drop NAMES",
        "mongorestore --drop",
        "prisma migrate reset",
        "prisma db push --force-reset|--accept-data-loss",
        "drizzle-kit push|push:* --force",
        "sequelize|sequelize-cli db:drop|db:migrate:undo:all",
        "typeorm schema:drop",
        "knex migrate:rollback --all",
        "alembic downgrade base|*@base",
        "flask db downgrade base",
        f"{_DJANGO} flush|reset_db|reset_schema",
        f"{_DJANGO} migrate ... zero",
        f"rails|rake ... {_RAILS_TASKS}",
        "rails|rake db:migrate VERSION=0",
        "artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe",
        "console doctrine:database:drop|doctrine:schema:drop --force|-f",
        "supabase db reset",
        "dotnet ef database drop",
        "dotnet ef database update 0",
        "dotnet-ef database drop",
        "dotnet-ef database update 0",
        "mix ... ecto.drop|ecto.drop,|ecto.reset",
        "flyway ... clean",
        "liquibase drop-all|dropAll",
        "diesel|sqlx database|db drop|reset",
        "dbmate|migrate drop",
        "goose ... reset",
        "atlas schema clean",
        "heroku pg:reset",
        "turso db destroy NAMES",
        "wrangler d1 delete NAMES",
        "firebase firestore:delete --all-collections|-r|--recursive",
        "firebase firestore:databases:delete NAMES",
        "firebase database:remove /",
        "pscale database|db delete NAMES",
        "neonctl databases|projects delete NAMES",
        "aws rds delete-db-instance|delete-db-cluster",
        "aws dynamodb delete-table",
        "gcloud sql|spanner|firestore instances|databases delete NAMES",
        "bq rm NAMES",
        "az sql|postgres|mysql db|server|flexible-server delete",
        "az cosmosdb delete",
    ),
    VOLUMES: (
        f"{_DOCKER} compose down -v|--volumes HERE",
        "docker-compose|podman-compose|sail down -v|--volumes HERE",
        f"{_DOCKER} volume rm|remove NAMES",
        f"{_DOCKER} volume prune",
        f"{_DOCKER} system prune --volumes",
        "podman system reset",
        "supabase stop --no-backup HERE",
        "kubectl|oc delete pvc|pv|persistentvolume* NAMES",
        "kubectl|oc delete pvc/*|pv/*|persistentvolume*/*|*,pvc|pvc,*|*,pvc,*",
        "fly|flyctl volumes|volume|vol destroy|delete|rm NAMES",
        "aws ec2 delete-volume",
        "gcloud compute disks delete NAMES",
    ),
    INFRASTRUCTURE: (
        f"{_TERRAFORM} destroy HERE",
        f"{_TERRAFORM} apply -destroy|--destroy HERE",
        "terragrunt run-all|run destroy HERE",
        "pulumi destroy|down HERE",
        "cdk|cdktf destroy HERE",
        "sam delete HERE",
        "serverless|sls|sst remove HERE",
        "kubectl|oc delete namespace|namespaces|ns NAMES",
        "kubectl|oc delete namespace/*|ns/*",
        "kubectl|oc delete all --all",
        "helm uninstall|delete NAMES",
        "eksctl delete cluster",
        "aws s3 rb --force",
        "aws s3 rm --recursive",
        "aws ec2 terminate-instances",
        "aws cloudformation delete-stack",
        "aws eks|ecs|redshift delete-cluster",
        "gcloud projects delete NAMES",
        "gcloud compute|container instances|clusters delete NAMES",
        "gcloud storage rm -r|-R|--recursive NAMES",
        "gsutil rm -r|-R NAMES",
        "az group|vm|aks delete",
        "az storage account delete",
        "doctl compute|kubernetes droplet|cluster delete NAMES",
        "doctl databases delete NAMES",
        "heroku apps:destroy|destroy|addons:destroy",
        "fly|flyctl apps destroy NAMES",
        "fly|flyctl destroy NAMES",
        "supabase projects delete NAMES",
        "vercel project rm|remove NAMES",
        "railway delete",
        "gh repo delete NAMES",
    ),
}

DRY_RUNS = (
    "rails|rake -T|-D|--tasks|--describe",
    "alembic|flask --sql",
    f"{_DJANGO} --plan",
    "console --dump-sql",
    "pg_restore -f|-l|--file|--list",
)
"""Options that make one program only show what it would do. To another they may mean anything."""
IGNORE_THE_MODE = ("prisma", "drizzle-kit", "supabase", "dropdb", "pg_restore", "mysqladmin", "mongorestore")
"""As for every database client, a variable such as `NODE_ENV` does not choose their database."""

SQL_CLIENTS = (
    "psql|pgcli|mysql|mariadb|mycli|sqlite3|litecli|duckdb|sqlcmd|clickhouse|clickhouse-client|cqlsh|usql|snowsql",
    "cockroach sql",
    "prisma db execute",
    "wrangler d1 execute",
    "turso db shell",
    "heroku pg:psql",
    f"{_DJANGO} dbshell",
)
FILE_DATABASES = ("sqlite3", "litecli", "duckdb")
REDIS_CLIENTS = ("redis-cli", "valkey-cli", "keydb-cli")
MONGO_CLIENTS = ("mongo", "mongosh")

_CONTAINER_OPTIONS = (
    "-e -u -w -v -p -l -h -m --env --env-file --user --workdir --volume --publish --name --network --mount "
    "--entrypoint --platform --label --index --link --add-host --pull"
)
LAUNCHERS = {
    f"{_DOCKER} exec|run": (_CONTAINER_OPTIONS, 1),
    f"{_DOCKER} compose|container exec|run": (_CONTAINER_OPTIONS, 1),
    "docker-compose|podman-compose exec|run": (_CONTAINER_OPTIONS, 1),
    "kubectl|oc exec": ("-n -c --namespace --container --context", 1),
    "ssh": ("-i -p -l -o -F -J -L -R", 1),
    "heroku|railway|doppler|dotenvx|op|infisical run": ("-a -r -e -s -c -p -f --app --env --environment --service", 0),
    "dotenv": ("-e -f -v", 0),
    "aws-vault exec": ("", 1),
    "python|php|ruby|node|sail|ddev|lando|symfony|spring": ("-d", 0),
}
"""Programs that run another, perhaps elsewhere. Each has its valued options, and how many operands come first."""
