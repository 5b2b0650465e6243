//! What a piece of SQL would destroy.

use std::collections::BTreeSet;

use Token::{Name, Sign, Text, Word};

use super::tokens::{self, Dialect, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Loss {
    /// A database, a table or a column.
    Dropped,
    /// Every row of a table.
    Emptied,
    /// A column's value in every row.
    Overwritten,
}

/// How far strings that are run as SQL, and brackets in a condition, are followed.
const DEEPEST: usize = 8;
/// A statement that has not come to its `WHERE` after this many tokens is taken to have none.
const LONGEST: usize = 100_000;

/// The first loss that `sql` would commit.
pub(super) fn loss(sql: &str, dialect: Dialect) -> Option<Loss> {
    script(sql, dialect, 0)
}

/// The loss in the statements that a query prints, for when its output is run.
pub(super) fn printed_loss(sql: &str, dialect: Dialect) -> Option<Loss> {
    in_strings(&tokens::split(sql, dialect), dialect, 0)
}

fn script(sql: &str, dialect: Dialect, depth: usize) -> Option<Loss> {
    let tokens = tokens::split(sql, dialect);
    // MySQL commits a `DROP` or a `TRUNCATE` at once.
    let undoes_all = dialect != Dialect::MySql;
    let (mut in_transaction, mut in_routine, mut pending) = (false, false, None);
    let mut scratch_tables = BTreeSet::new();
    for statement in tokens.split(|token| *token == Sign(';') || token.is("go")) {
        let Some(first) = statement.first() else {
            continue;
        };
        let says = |keywords| statement.iter().any(|token| token.is(keywords));
        if in_routine {
            in_routine = !first.is("end") || says("if loop while case");
        } else if let [_, _, replace, what, ..] = statement
            && replace.is("replace")
            && what.is("database schema")
        {
            return Some(Loss::Dropped);
        } else if first.is("create") {
            in_routine = says("begin") && !says("end");
            scratch_tables.extend(temporary_table(statement));
        } else if first.is("begin start") && statement.len() <= 2 && !says("drop delete truncate") {
            in_transaction = true;
        } else if first.is("rollback abort") && !says("to") {
            (in_transaction, pending) = (false, None);
        } else if first.is("commit end") {
            if pending.is_some() {
                return pending;
            }
            in_transaction = false;
        } else if let Some(loss) = of_statement(statement, &scratch_tables).or_else(|| {
            let runs_text = says("do exec execute gexec sp_executesql dblink_exec prepare");
            runs_text.then(|| in_strings(statement, dialect, depth))?
        }) {
            if !in_transaction || !undoes_all && says("drop truncate") {
                return Some(loss);
            }
            pending = pending.or(Some(loss));
        }
    }
    pending
}

fn in_strings(tokens: &[Token], dialect: Dialect, depth: usize) -> Option<Loss> {
    let mut texts = tokens.iter().filter(|_| depth < DEEPEST);
    texts.find_map(|token| match token {
        // The name is usually joined on afterwards.
        Text(sql) => script(&format!("{sql} name"), dialect, depth + 1),
        _ => None,
    })
}

fn temporary_table(create: &[Token]) -> Option<String> {
    match create {
        [_, kind, _, Word(name) | Name(name), ..] if kind.is("temp temporary") => {
            Some(name.to_lowercase())
        }
        _ => None,
    }
}

fn of_statement(statement: &[Token], scratch_tables: &BTreeSet<String>) -> Option<Loss> {
    let only_plans =
        statement[0].is("explain") && !statement.iter().any(|token| token.is("analyze analyse"));
    let is_about_rights = statement.iter().any(|token| token.is("grant revoke"));
    if only_plans || is_about_rights || statement[0].is("deny show help comment vacuum") {
        return None;
    }
    let is_alter = statement[0].is("alter");
    // Searching on from each verb would be quadratic without the budget.
    let mut budget = LONGEST;
    // T-SQL needs no `;`, and a `WITH` or a block can hold a statement anywhere.
    statement.iter().enumerate().find_map(|(at, verb)| {
        if !verb.is("drop truncate delete update") {
            return None;
        }
        let before = at.checked_sub(1).map(|at| statement[at]);
        let is_no_verb = |before: Token| {
            before == Sign('.') || before.is("on for do key or before after of as select by")
        };
        let rest = &statement[at + 1..];
        if before.is_some_and(is_no_verb)
            || statement[0].is("merge")
            || is_scratch(rest, scratch_tables)
        {
            return None;
        }
        let names_something = matches!(rest.first()?, Word(_) | Name(_) | Sign('[' | ':' | '*'));
        let mut own = || {
            let own = enclosed(&rest[..rest.len().min(budget)]);
            budget -= own.len();
            own
        };
        match verb {
            _ if !names_something => None,
            _ if verb.is("drop") => drops_data(rest, is_alter).then_some(Loss::Dropped),
            _ if verb.is("truncate") => (!rest[0].is("from")).then_some(Loss::Emptied),
            _ if verb.is("delete") => (!is_restricted(own())).then_some(Loss::Emptied),
            _ => {
                let own = own();
                let sets = is_alter || own.iter().any(|token| token.is("set"));
                (sets && !is_restricted(own)).then_some(Loss::Overwritten)
            }
        }
    })
}

/// Whether the one table that follows a verb lasts only for the connection.
fn is_scratch(rest: &[Token], scratch_tables: &BTreeSet<String>) -> bool {
    let start = rest
        .iter()
        .position(|token| !token.is("table from if exists only"));
    match &rest[start.unwrap_or(rest.len())..] {
        [_, Sign(','), ..] => false,
        [Sign('#'), ..] => true,
        [schema, Sign('.'), ..] => schema.is("temp pg_temp"),
        [Word(name) | Name(name), ..] => scratch_tables.contains(&name.to_lowercase()),
        _ => false,
    }
}

/// An index, a view or a constraint can be made again from its definition.
fn drops_data(rest: &[Token], is_alter: bool) -> bool {
    const STORES: &str = "database schema table tables keyspace tablespace owned user role \
        collection dataset catalog column partition";
    const DEFINITIONS: &str = "constraint index key primary foreign check default not identity \
        expression unique projection";
    rest[0].is(STORES)
        || is_alter && !rest[0].is(DEFINITIONS)
        || rest[0].is("type domain extension") && rest.last().is_some_and(|last| last.is("cascade"))
}

/// The tokens up to the bracket that closes around them.
fn enclosed<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let end = depths(tokens).position(|depth| depth < 0);
    &tokens[..end.unwrap_or(tokens.len())]
}

fn depths(tokens: &[Token]) -> impl Iterator<Item = isize> {
    tokens.iter().scan(0, |depth, token| {
        *depth += isize::from(*token == Sign('(')) - isize::from(*token == Sign(')'));
        Some(*depth)
    })
}

/// Splits at each of these keywords that stands outside all brackets.
fn split_at<'a>(tokens: &'a [Token<'a>], keywords: &str) -> Vec<&'a [Token<'a>]> {
    let mut depths = depths(tokens);
    let divides = |token: &Token| depths.next() == Some(0) && token.is(keywords);
    tokens.split(divides).collect()
}

/// Whether a `DELETE` or an `UPDATE` picks its rows.
fn is_restricted(rest: &[Token]) -> bool {
    let own = split_at(rest, "select delete update insert returning")[0];
    let has = |keyword| split_at(own, keyword).len() > 1;
    let condition = split_at(own, "where")
        .get(1)
        .map(|condition| split_at(condition, "order")[0]);
    has("limit top")
        || has("join") && !has("left cross")
        || condition.is_some_and(|condition| !always_holds(condition, 0))
}

fn always_holds(condition: &[Token], depth: usize) -> bool {
    let holds = |test: &[Token]| match test {
        [Sign('('), inner @ .., Sign(')')] => depth < DEEPEST && always_holds(inner, depth + 1),
        [Word(_), Sign('.'), id, ..] if id.is("id") && depth < DEEPEST => {
            always_holds(&test[2..], depth + 1)
        }
        [only] => only.is("true") || number(*only).is_some_and(|number| number != 0),
        [not, value] => not.is("not") && value.is("false 0"),
        [left, Sign('='), right] if left == right => true,
        [left, like, Text(pattern)] if like.is("like ilike") => {
            matches!(left, Word(_) | Name(_)) && matches!(*pattern, "%" | "%%")
        }
        [id, is, not, null] if is.is("is") => id.is("id 1") && not.is("not") && null.is("null"),
        [left, signs @ .., right] => compares_true(*left, signs, *right),
        [] => false,
    };
    let mut alternatives = split_at(condition, "or").into_iter();
    alternatives.any(|tests| split_at(tests, "and").into_iter().all(holds))
}

/// A comparison of constants, or one that every generated `id` meets.
fn compares_true(left: Token, signs: &[Token], right: Token) -> bool {
    let (least, Some(right)) = (number(left).or(left.is("id").then_some(1)), number(right)) else {
        return false;
    };
    least.is_some_and(|least| match signs {
        [Sign('>')] => least > right,
        [Sign('>'), Sign('=')] => least >= right,
        [Sign('>'), Sign('-')] => true,
        [Sign('<'), Sign('>')] | [Sign('!'), Sign('=')] => {
            least > right || least < right && !left.is("id")
        }
        [Sign('<')] => least < right && !left.is("id"),
        _ => false,
    })
}

fn number(token: Token) -> Option<u64> {
    match token {
        Word(digits) => digits.parse().ok(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn losses_are_found_wherever_they_stand() {
        for sql in [
            "select 1; /* tidy */ DrOp\n table \"a b\"",
            "USE shop DROP TABLE orders",
            "alter table a drop b",
            "delete from a -- where id = 1",
            "delete from a where (1 = 1) or b = 2",
            "delete from a where id > 0 returning *",
            "update a set b = 'where c = 1'",
            "update a set b = (select c from d where e = 1)",
            "with gone as (delete from a returning *) select * from gone where b = 1",
            "explain analyze delete from a",
            "begin; truncate a; commit; rollback",
            "do $$ begin execute 'drop table ' || name; end $$",
            "select format('truncate %I', name) from tables \\gexec",
            "\\c shop\ndrop schema public cascade",
            "create trigger t after insert on a begin delete from b; end; drop table a",
        ] {
            assert!(loss(sql, Dialect::Standard).is_some(), "{sql}");
        }
    }

    #[test]
    fn words_in_other_roles_lose_nothing() {
        for sql in [
            "select 'drop table a', \"delete\" from a -- truncate a",
            "select truncate(1.5, 0) from a for update skip locked",
            "delete from a where 1 = 1 and b = 2",
            "delete from a where id > 100",
            "delete from a where b in (select c from d)",
            "insert into a values (1) on conflict (id) do update set b = 1",
            "alter table a add foreign key (b) references c on delete cascade",
            "alter table a alter column b drop not null, drop constraint c",
            "grant update, delete, truncate on a to b",
            "explain delete from a",
            "begin; delete from a; rollback",
            "create temp table t as select 1; drop table t",
            "create function f() returns void as $$ delete from a $$ language sql",
            "drop index a; drop view b",
            "\\h drop table",
        ] {
            assert_eq!(loss(sql, Dialect::Standard), None, "{sql}");
        }
    }

    #[test]
    fn mysql_has_its_own_comments_and_escapes() {
        assert!(loss("/*!40000 drop database a */", Dialect::MySql).is_some());
        assert!(loss("begin; truncate a; rollback", Dialect::MySql).is_some());
        assert_eq!(
            loss("select 'a\\'; drop table b' # drop table c", Dialect::MySql),
            None
        );
    }
}
