//! The assertions of a file that can fail.

use std::ops::Range;

use super::{Kind, Source, Token};

const TRUTHS: &str = "True true";

pub(super) fn find(source: &Source) -> Vec<Range<usize>> {
    let swallowed = swallowed(source);
    let (mut found, mut last_start) = (Vec::new(), None);
    for head in source.find(source.language.assertions) {
        let start = source.statement_start(head.start);
        let end = source.block_end(start, head.start);
        // One statement may fit several patterns, but each link of a chain asserts something.
        let is_new = last_start.replace(start) != Some(start);
        if !is_new && source.tokens[head.start].is(".") {
            found.push(head.start..source.after(head.end - 1));
        }
        let is_definition = source.tokens[start..head.start]
            .last()
            .is_some_and(|word| word.says("def fn func fun function void"))
            || source.tokens[start].says("import");
        // `try { call(); fail(); } catch` is how an error is expected without a library's help.
        let is_heard = source.tokens[head.start].says("fail")
            || !swallowed.iter().any(|block| block.contains(&start));
        let can_fail =
            !cannot_fail(&source.tokens[start..end]) && !lacks_matcher(source, start..end);
        if is_new && !is_definition && is_heard && can_fail {
            found.push(with_condition(source, start)..end);
        }
    }
    found
}

/// In `if got != want { t.Fatal() }` the condition is what is asserted.
fn with_condition(source: &Source, start: usize) -> usize {
    let above = source.follows(start, "{").then(|| source.parent(start));
    let condition = above.flatten().filter(|at| source.tokens[*at].says("if"));
    let only_fails = source.tokens[start].says("t tb tt fail panic");
    condition.filter(|_| only_fails).unwrap_or(start)
}

/// As `expect(total)` and `assertThat(total);`, which compare nothing.
fn lacks_matcher(source: &Source, statement: Range<usize>) -> bool {
    let [verb, open, ..] = &source.tokens[statement.clone()] else {
        return false;
    };
    let after = source.after(statement.start + 1).min(statement.end);
    let mut arguments =
        std::iter::successors(Some(statement.start + 2), |at| Some(source.after(*at)))
            .take_while(|at| *at < after);
    verb.says("expect Expect assertThat")
        && open.is("(")
        && source.tokens[after..statement.end]
            .iter()
            .all(|token| token.is(";"))
        && !arguments.any(|at| source.tokens[at].is(","))
}

/// As `assert True`, `expect(1).toBe(1)` and `assert anything or True`.
fn cannot_fail(statement: &[Token]) -> bool {
    let is_or = |token: &Token| token.says("or") || token.is("|");
    let is_or_true = |pair: &[Token]| is_or(&pair[0]) && pair[1].says(TRUTHS);
    let is_true_or = matches!(statement, [_, first, next, ..] if first.says(TRUTHS) && is_or(next));
    let is_verb = |token: &&Token| {
        token.says(
            "self t assert* Assert* expect to toBe* toEqual eq be is isTrue isEqualTo Equal equal",
        )
    };
    let is_value = |at: &usize| {
        let is_called = statement.get(at + 1).is_some_and(|next| next.is("("));
        statement[*at].kind != Kind::Symbol
            && !(is_called && statement[*at].says("True IsTrue AreEqual ok"))
    };
    let values = (0..statement.len())
        .filter(is_value)
        .map(|at| &statement[at]);
    let values: Vec<_> = values.filter(|token| !is_verb(token)).collect();
    is_true_or
        || statement.windows(2).any(is_or_true)
        || match values[..] {
            [only] if statement.len() == 2 => only.says(TRUTHS) || only.says("1"),
            [only] => only.says(TRUTHS) && !statement.iter().any(|token| token.says("*False")),
            [one, message] if message.kind == Kind::Text && one.says(TRUTHS) => true,
            [one, other] => (one.kind, one.text) == (other.kind, other.text),
            _ => false,
        }
}

/// The blocks of `try` whose handler takes a failed assertion and does nothing about it.
fn swallowed(source: &Source) -> Vec<Range<usize>> {
    let handlers = source.find(
        "except :
        except|catch AssertionError|Exception|BaseException|{
        except ( .. AssertionError
        catch ( AssertionError|Throwable|Exception
        catch ( _ : AssertionError|Throwable
        catch ( _ )",
    );
    let block = |handler: Range<usize>| {
        let indent = source.tokens[handler.start].indent;
        let is_try = |token: &Token| token.says("try") && token.indent <= indent;
        let start = source.tokens[..handler.start].iter().rposition(is_try)?;
        let body = &source.tokens[handler.end..source.block_end(handler.start, handler.end - 1)];
        let reacts =
            |token: &Token| token.says("raise throw fail assert* Assert expect done reject");
        let is_statement = !source.follows(handler.start, ".");
        (is_statement && !body.iter().any(reacts)).then_some(start..handler.start)
    };
    let suppressed = source.find(
        "^ with .. suppress ( AssertionError|Exception|BaseException
        ^ runCatching {",
    );
    let suppressed = suppressed
        .into_iter()
        .map(|head| head.start..source.block_end(head.start, head.start));
    handlers
        .into_iter()
        .filter_map(block)
        .chain(suppressed)
        .collect()
}
