//! SQL databases: statements by flag, argument, here-document, pipe or file, and their own tools.

mod statements;
mod tokens;

use hook_core::Tool;
use hook_shell::{Invocation, Options, Word};
use serde_json::Value;

use self::statements::Loss;
use self::tokens::Dialect;
use super::code::Code;
use super::{Broken, each_command, feeders, input_of, script_file};
use crate::call::command_line::{CommandLine, fits};
use crate::call::{Call, texts_of};
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "SQL databases",
    rules: &[&DROP, &DELETE_ALL, &UPDATE_ALL],
    check,
};

static DROP: Rule = Rule {
    id: "sql-drop",
    verdict: Verdict::Ask,
    reason: "This drops a database, a table or a column, with the data in it.",
    instead: "Confirm which database this is, and dump it first. Renaming can be undone.",
    stops: &[
        "psql -c 'DROP TABLE users'",
        "echo 'drop database shop' | mysql -u root",
        "dropdb shop",
    ],
    passes: &[
        "psql -c \"SELECT * FROM audit WHERE query = 'DROP TABLE users'\"",
        "psql -c 'DROP INDEX users_email'",
        "sqlite3 :memory: 'CREATE TABLE t (a); DROP TABLE t'",
    ],
};

static DELETE_ALL: Rule = Rule {
    id: "sql-delete-all",
    verdict: Verdict::Ask,
    reason: "This deletes every row of a table.",
    instead: "Pick the rows with `WHERE`, or try it between `BEGIN` and `ROLLBACK`.",
    stops: &[
        "psql -c 'TRUNCATE orders'",
        "sqlite3 app.db 'DELETE FROM users WHERE 1=1'",
    ],
    passes: &["sqlite3 app.db 'DELETE FROM users WHERE id = 7'"],
};

static UPDATE_ALL: Rule = Rule {
    id: "sql-update-all",
    verdict: Verdict::Ask,
    reason: "This overwrites a column in every row of a table.",
    instead: "Pick the rows with `WHERE`, or try it between `BEGIN` and `ROLLBACK`.",
    stops: &["mysql -e \"UPDATE users SET role = 'admin'\""],
    passes: &["psql -c 'BEGIN; UPDATE users SET score = 0; ROLLBACK'"],
};

fn check(call: &Call, findings: &mut Findings) {
    each_command(call, findings, |line, run| {
        if drops_database(line) {
            return Some(&DROP);
        }
        rule_for(match client(line) {
            Some(_) if is_throwaway(call, line, run) => None,
            Some(dialect) => sent_by(call, line, run, dialect),
            None => in_code(call, line, run),
        })
    });
    for sql in queries_of(call.tool) {
        if let Some(rule) = rule_for(statements::loss(sql, Dialect::Standard)) {
            findings.add(rule, &sql);
        }
    }
}

fn rule_for(loss: Option<Loss>) -> Broken {
    loss.map(|loss| match loss {
        Loss::Dropped => &DROP,
        Loss::Emptied => &DELETE_ALL,
        Loss::Overwritten => &UPDATE_ALL,
    })
}

fn drops_database(line: CommandLine) -> bool {
    match line.program {
        "dropdb" | "dropuser" | "pg_dropcluster" => line.operands().next().is_some(),
        "pg_resetwal" => !line.has("-n|-V|--version"),
        "pg_restore" => line.has("-c|--clean") && line.has("-d|--dbname"),
        "mysqladmin" | "mariadb-admin" => line.operands().any(|word| word == "drop"),
        "sqlite-utils" => line.is("drop-table"),
        _ => false,
    }
}

/// The dialect of a program that sends SQL.
fn client(line: CommandLine) -> Option<Dialect> {
    let sends = match line.program {
        "mysql" | "mariadb" | "mycli" | "mysqlsh" | "clickhouse" | "clickhouse-client" => {
            return Some(Dialect::MySql);
        }
        "bq" | "dolt" | "pscale" => return line.is("query|sql|shell").then_some(Dialect::MySql),
        "wp" => return line.is("db query|cli").then_some(Dialect::MySql),
        "psql" | "pgcli" | "sqlite" | "sqlite3" | "litecli" | "duckdb" | "sqlcmd" | "osql"
        | "isql" | "mssql-cli" | "invoke-sqlcmd" | "sqlplus" | "usql" | "cqlsh" | "ysqlsh"
        | "snowsql" | "trino" | "presto" | "beeline" | "hive" | "spark-sql" | "impala-shell"
        | "vsql" | "db2" | "influx" | "sqlite-utils" => true,
        "cockroach" | "snow" | "surreal" => line.is("sql"),
        "turso" | "supabase" | "prisma" => line.is("db shell|query|execute"),
        "wrangler" => line.is("d1 execute") && !line.has("--local"),
        "heroku" => line.is("pg:psql|psql"),
        "fly" | "flyctl" => line.is("postgres|pg|mpg connect"),
        "curl" => line.operands().any(|url| url.contains(":8123")),
        "railway" => line.is("connect"),
        "rails" | "manage.py" | "django-admin" | "artisan" => line.is("db|dbconsole|dbshell"),
        "typeorm" | "console" | "drush" => line.is("query|*:run-sql|*:query:sql|sql:query|sqlq"),
        "aws" => line.is("rds-data|redshift-data|athena *execute-statement|start-query-execution"),
        "gcloud" => line.is_any("sql connect, spanner databases execute-sql|ddl"),
        _ => false,
    };
    sends.then_some(Dialect::Standard)
}

/// Whether the database lies in memory or in a temp folder.
fn is_throwaway(call: &Call, line: CommandLine, run: &Invocation) -> bool {
    if !matches!(line.unversioned(), "sqlite" | "duckdb") {
        return false;
    }
    const SQLITE: Options = Options::new("cmd= init= separator= nullvalue= newline= c,s= f=")
        .single_dash()
        .no_abbreviations();
    let opens_another = |sql: &Word| {
        let sql = sql.text().to_lowercase();
        sql.contains("attach") || sql.contains(".open")
    };
    let in_temp = |file: &Word| run.place.path(file).is_some_and(|path| call.is_temp(&path));
    let is_scratch = |file: &Word| file == ":memory:" || file.is_temp() || in_temp(file);
    SQLITE
        .read(line.args)
        .operands
        .first()
        .is_none_or(is_scratch)
        && !line.args.iter().chain(&run.stdin).any(opens_another)
}

fn sent_by(call: &Call, line: CommandLine, run: &Invocation, dialect: Dialect) -> Option<Loss> {
    let mut texts: Vec<_> = line
        .args
        .iter()
        .map(|word| past_option(word.text()).to_owned())
        .collect();
    if matches!(line.program, "bq" | "db2") {
        texts = vec![line.operands().collect::<Vec<_>>().join(" ")];
    }
    if line.program == "psql" {
        // They share a connection, so one can roll another back.
        let commands: Vec<_> = line.values("-c|--command").collect();
        texts.retain(|text| !commands.contains(&text.as_str()));
        texts.push(commands.join("\n;"));
    }
    texts.extend(input_of(call, run));
    let named = line.values("-f|--file|-i|-init|-InputFile|--queries-file");
    let included = texts.iter().filter_map(|text| {
        let (verb, file) = text.lines().next()?.trim().split_once(' ')?;
        matches!(verb, "\\i" | ".read" | "source").then(|| file.trim_end_matches(';'))
    });
    let files: Vec<_> = named.chain(included).map(Word::from).collect();
    texts.extend(files.iter().filter_map(|file| script_file(call, run, file)));

    let prints_flush = |earlier: &Invocation| earlier.args.iter().any(|word| word == "sqlflush");
    if feeders(call, run).iter().any(prints_flush) {
        return Some(Loss::Emptied);
    }
    let generated = || {
        let queries = feeders(call, run).iter();
        let queries = queries.filter(|earlier| client(CommandLine::of(earlier)).is_some());
        let mut words = queries.flat_map(|query| &query.args);
        words.find_map(|word| statements::printed_loss(word.text(), dialect))
    };
    (texts.iter().find_map(|sql| statements::loss(sql, dialect))).or_else(generated)
}

/// The value in `--execute=VALUE` or `-Bse"VALUE"`. Any other word as it is.
fn past_option(word: &str) -> &str {
    match word.split_once('=') {
        Some((name, value)) if name.starts_with("--") && !name.contains(' ') => value,
        _ if word.starts_with('-') && !word.starts_with("--") => word
            .split_once(['c', 'e', 'q', 'Q'])
            .map_or(word, |(_, value)| value),
        _ => word,
    }
}

/// SQL that inline code hands to a driver, as in `python -c "….execute('DROP TABLE a')"`.
fn in_code(call: &Call, line: CommandLine, run: &Invocation) -> Option<Loss> {
    const CALLS: &str = "execute( executescript( execute(text( query( exec( statement( unprepared( RawUnsafe( executeRaw raw(";
    let pieces = match line.program {
        "rails" | "manage.py" | "artisan" => line
            .args
            .iter()
            .map(|word| Code::new(word.text(), hook_shell::Language::Ruby))
            .collect(),
        _ => vec![Code::inline(call, run)?],
    };
    let mut arguments = pieces.iter().flat_map(|code| code.arguments_of(CALLS));
    arguments.find_map(|sql| statements::loss(sql, Dialect::Standard))
}

/// The SQL of a call to a database's MCP server.
fn queries_of(tool: Tool<'_>) -> Vec<&str> {
    const DATABASES: &str = "*sql*|*postgres*|*_pg_*|*db__*|*database*|*bigquery*|*snowflake*|\
        *supabase*|*clickhouse*|*_neon_*|*oracle*|*redshift*";
    const ONLY_LOOKS: &str = "*search*|*docs*|*explain*|*lint*|*format*|*validate*";
    let Tool::Mcp {
        name, input, tool, ..
    } = tool
    else {
        return Vec::new();
    };
    let fields = match fits(DATABASES, &name.to_lowercase()) {
        _ if fits(ONLY_LOOKS, &tool.to_lowercase()) => return Vec::new(),
        true => "sql*|*sql|query|queries|statement|statements",
        false => "sql",
    };
    // Some servers wrap all their arguments in one object.
    let objects = [input, &input["params"]]
        .into_iter()
        .filter_map(Value::as_object);
    let given = objects
        .flatten()
        .filter(|(field, _)| fits(fields, &field.to_lowercase()));
    given.flat_map(|(_, value)| texts_of(value)).collect()
}
