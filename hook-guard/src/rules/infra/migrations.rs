//! The commands with which ORMs and migration tools empty a database.

use hook_shell::Invocation;

use super::code::Code;
use super::{each_command, input_of};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "ORMs and migrations",
    rules: &[&RESET, &DELETE_ALL],
    check,
};

static RESET: Rule = Rule {
    id: "database-reset",
    verdict: Verdict::Ask,
    reason: "This drops or empties the database that the project is configured for.",
    instead: "Write a new migration and apply it, or run this against the test database.",
    stops: &[
        "npx prisma migrate reset --force",
        "bin/rails db:drop",
        "python manage.py flush",
        "alembic downgrade base",
        "npm run db:reset",
    ],
    passes: &[
        "npx prisma migrate deploy",
        "RAILS_ENV=test bin/rails db:reset",
        "alembic downgrade -1",
    ],
};

static DELETE_ALL: Rule = Rule {
    id: "orm-delete-all",
    verdict: Verdict::Ask,
    reason: "This deletes every record of a model.",
    instead: "Filter the records first.",
    stops: &["rails runner 'User.delete_all'"],
    passes: &["rails runner 'User.where(spam: true).delete_all'"],
};

fn check(call: &Call, findings: &mut Findings) {
    each_command(call, findings, |line, run| {
        let rule = if resets(line) || runs_reset_script(line) {
            &RESET
        } else if opens_console(line) {
            let mut code = input_of(call, run);
            code.extend(line.args.iter().map(|word| word.text().to_owned()));
            code.iter()
                .any(|code| deletes_all(code))
                .then_some(&DELETE_ALL)?
        } else {
            const WIPES: &str = ".drop_all( .sync({force:true .deleteMany() .deleteMany({})";
            Code::inline(call, run)?
                .makes(WIPES)
                .then_some(&DELETE_ALL)?
        };
        (!is_for_tests(line, run)).then_some(rule)
    });
}

fn resets(line: CommandLine) -> bool {
    match line.program {
        "prisma" => {
            // Prisma empties whatever it is given as a shadow database.
            let is_real = |url: &str| !url.to_lowercase().contains("shadow");
            line.is_any("migrate reset, db push --force-reset|--accept-data-loss")
                || line.values("--shadow-database-url").any(is_real)
        }
        "drizzle-kit" => line.is_any("drop, push* --force"),
        "sequelize" | "sequelize-cli" => line.is("db:drop|db:migrate:undo:all|db:seed:undo:all"),
        "knex" => line.is("migrate:rollback --all"),
        "mikro-orm" | "mikro-orm-esm" => {
            line.is_any("schema:drop|schema:fresh -r|--run, migration:fresh")
        }
        "typeorm" | "cli.js" => line.is("schema:drop"),
        typeorm if typeorm.starts_with("typeorm-") => line.is("schema:drop"),
        "ace" => line.is_any(
            "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate, \
             migration:rollback --batch 0",
        ),
        "rails" | "rake" if line.has("-T|-D|-W|-n|--tasks|--describe") => false,
        "rails" | "rake" | "hanami" => {
            const TASKS: &str = "db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset|\
                db:schema:load*|db:structure:load|db:seed:replant|db:setup";
            line.operands().any(|task| fits(TASKS, task))
                || line.is_any("db:migrate VERSION=0, db drop")
        }
        "manage.py" | "django-admin" | "django" => {
            line.is_any("flush|reset_db|reset_schema, migrate * zero") && !line.has("--plan")
        }
        "alembic" => line.is("downgrade base") && !line.has("--sql"),
        "flask" => line.is("db downgrade base") && !line.has("--sql"),
        "artisan" => line.is("migrate:fresh|migrate:reset|migrate:refresh|db:wipe"),
        "console" => {
            line.is("doctrine:database:drop|doctrine:schema:drop|d:d:d|d:s:d --force|-f")
                || line.is("doctrine:fixtures:load|d:f:l") && !line.has("--append")
        }
        "wp" => line.is_any("db reset|drop|clean, site empty"),
        "drush" => line.is("sql:drop|sql-drop|site:install|site-install|si"),
        "mix" => {
            line.is("ecto.rollback --all")
                || line
                    .operands()
                    .any(|task| fits("ecto.drop|ecto.reset|ash.reset", task.trim_end_matches(',')))
        }
        "flyway" => line.operands().any(|verb| verb == "clean"),
        "liquibase" => line.is("dropAll|drop-all|dropall"),
        "mvn" | "mvnw" | "gradle" | "gradlew" => {
            line.is("flyway:clean|*flywayClean|liquibase:dropAll|dropAll")
        }
        "dotnet" => line.is_any("ef database drop, ef database update 0"),
        "dotnet-ef" => line.is_any("database drop, database update 0"),
        "drop-database" => true,
        "diesel" | "sqlx" => line.is_any("database|db reset|drop, migration revert|redo --all|-a"),
        "cargo" => line.is("sqlx database|db reset|drop"),
        "sea-orm-cli" => line.is("migrate fresh|reset|refresh"),
        "migrate" => {
            line.is("drop")
                || line
                    .after("down")
                    .is_some_and(|mut steps| steps.next().is_none())
        }
        "goose" => {
            line.operands().any(|verb| verb == "reset") || line.operands().last() == Some("0")
        }
        "dbmate" => line.is("drop"),
        "db-migrate" => line.is("reset|db:drop"),
        "atlas" => line.is("schema clean"),
        "hasura" => line.is("migrate apply --down all"),
        "supabase" => line.is("db reset"),
        _ => false,
    }
}

/// A task may start a program that cannot be read, but `db:reset` says what it does.
fn runs_reset_script(line: CommandLine) -> bool {
    let script = match line.program {
        "npm" | "pnpm" | "yarn" | "bun" => line
            .after("run")
            .and_then(|mut rest| rest.next())
            .or_else(|| line.operands().next()),
        "make" | "just" | "task" if line.has("-n|--dry-run|--show") => None,
        "make" | "just" | "task" | "flask" => line.operands().find(|word| !word.contains('=')),
        _ => None,
    };
    let has = |words| {
        script.is_some_and(|name| name.split([':', '-', '_']).any(|part| fits(words, part)))
    };
    has("reset|drop|wipe|nuke|fresh")
        && has("db|database|schema|migrate|prisma")
        && !has("test|e2e")
        && !line.operands().any(|word| fits("*=*_test|*=test", word))
}

fn opens_console(line: CommandLine) -> bool {
    matches!(
        line.program,
        "rails" | "manage.py" | "django-admin" | "artisan"
    ) && line.is("runner|r|console|c|shell|shell_plus|tinker")
}

fn deletes_all(code: &str) -> bool {
    let code = Code::new(code, hook_shell::Language::Ruby).bare;
    let on_a_model = |call| {
        code.match_indices(call).any(|(at, _)| {
            let receiver = code[..at]
                .trim_end_matches(".all")
                .trim_end_matches(".unscoped");
            let mut name = receiver.rsplit(|c: char| !c.is_alphanumeric());
            name.next()
                .is_some_and(|name| name.starts_with(char::is_uppercase))
        })
    };
    [".delete_all", ".destroy_all"].into_iter().any(on_a_model)
        || [
            ".objects.all().delete()",
            "truncate()",
            "::query()->delete()",
        ]
        .iter()
        .any(|call| code.contains(call))
}

/// A test database is rebuilt by every run of the tests.
fn is_for_tests(line: CommandLine, run: &Invocation) -> bool {
    let name = match line.program {
        "rails" | "rake" => "RAILS_ENV",
        "mix" => "MIX_ENV",
        "artisan" | "console" => "APP_ENV",
        // Prisma goes by its URL alone.
        "prisma" => return false,
        _ => "NODE_ENV",
    };
    let assigned = line
        .operands()
        .filter_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    let mut chosen = assigned
        .chain(line.values("--env|-e|--environment"))
        .chain(run.env(name).map(|value| value.text()));
    chosen
        .next()
        .is_some_and(|stage| fits("test|testing", stage))
        && run.env("DATABASE_URL").is_none()
}
