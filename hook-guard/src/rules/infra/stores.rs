//! Document stores, key-value stores, search indexes and queues.

use hook_shell::{Invocation, Word};

use super::code::Code;
use super::{Broken, each_command, input_of, script_file};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "Other data stores",
    rules: &[&MONGO_DROP, &KEY_VALUE_FLUSH, &STORE_DELETE],
    check,
};

static MONGO_DROP: Rule = Rule {
    id: "mongo-drop",
    verdict: Verdict::Ask,
    reason: "This drops a database or a collection, or changes all of its documents.",
    instead: "Give it a filter, or run `mongodump` first.",
    stops: &[
        "mongosh shop --eval 'db.dropDatabase()'",
        "mongosh --eval 'db.users.deleteMany({})'",
    ],
    passes: &["mongosh --eval 'db.users.deleteMany({expired: true})'"],
};

static KEY_VALUE_FLUSH: Rule = Rule {
    id: "key-value-flush",
    verdict: Verdict::Ask,
    reason: "This deletes a whole store of keys, which may hold sessions, queues or secrets.",
    instead: "Delete the keys that you mean, by name.",
    stops: &["redis-cli -n 2 flushdb", "etcdctl del --prefix /"],
    passes: &["redis-cli del session:7", "redis-cli command docs flushall"],
};

static STORE_DELETE: Rule = Rule {
    id: "store-delete",
    verdict: Verdict::Ask,
    reason: "This deletes an index, a topic, a queue or a graph, with all that it holds.",
    instead: "Delete only the entries that you mean, or take a snapshot first.",
    stops: &[
        "curl -X DELETE localhost:9200/orders",
        "kafka-topics.sh --delete --topic orders",
    ],
    passes: &["curl -X DELETE localhost:9200/orders/_doc/7"],
};

fn check(call: &Call, findings: &mut Findings) {
    each_command(call, findings, |line, run| {
        let any_text = |wipes: fn(&str) -> bool| {
            line.args.iter().any(|word| wipes(word.text()))
                || input_of(call, run).iter().any(|text| wipes(text))
        };
        let (rule, broken) = match line.program {
            "mongosh" | "mongo" => {
                let scripts = line.args.iter().filter(|word| word.text().ends_with(".js"));
                let mut scripts = scripts.filter_map(|file| script_file(call, run, file));
                (
                    &MONGO_DROP,
                    any_text(mongo_wipes) || scripts.any(|code| mongo_wipes(&code)),
                )
            }
            "mongorestore" | "mongoimport" => {
                (&MONGO_DROP, line.has("--drop") && !line.has("--dryRun"))
            }
            "redis-cli" | "valkey-cli" | "keydb-cli" | "iredis" => {
                (&KEY_VALUE_FLUSH, redis_flushes(call, line, run))
            }
            "nc" | "ncat" | "netcat" | "telnet" | "socat" => {
                (&KEY_VALUE_FLUSH, is_fed_a_flush(call, run))
            }
            "memcflush" | "memflush" => (&KEY_VALUE_FLUSH, true),
            "etcdctl" => (
                &KEY_VALUE_FLUSH,
                line.is("del|rm --prefix|--from-key|--recursive"),
            ),
            "consul" => (&KEY_VALUE_FLUSH, line.is("kv delete -recurse|--recurse")),
            "vault" | "bao" => (
                &KEY_VALUE_FLUSH,
                line.is_any("secrets disable, kv destroy, kv metadata delete"),
            ),
            "cypher-shell" => (&STORE_DELETE, any_text(cypher_wipes)),
            "curl" | "http" | "https" | "xh" => (&STORE_DELETE, deletes_index(line)),
            "kafka-topics" | "kafka-topics.sh" => (&STORE_DELETE, line.has("--delete")),
            "rpk" | "influx" | "nats" => (
                &STORE_DELETE,
                line.is("topic|bucket|org|stream|kv delete|rm|purge"),
            ),
            "rabbitmqctl" => (
                &STORE_DELETE,
                line.is("reset|force_reset|purge_queue|delete_queue|delete_vhost"),
            ),
            "rabbitmqadmin" => (&STORE_DELETE, line.is("purge|delete queue|vhost")),
            "celery" => (&STORE_DELETE, line.is("purge")),
            _ => return through_driver(&Code::inline(call, run)?),
        };
        broken.then_some(rule)
    });
}

fn through_driver(code: &Code) -> Broken {
    if code.makes(".flushall( .flushdb( .flushAll( .flushDb(") {
        Some(&KEY_VALUE_FLUSH)
    } else {
        code.makes(".dropDatabase( .drop_database( .delete_many({})")
            .then_some(&MONGO_DROP)
    }
}

fn mongo_wipes(code: &str) -> bool {
    const WIPES: &str = ".dropDatabase( .drop() .drop({ .dropAllUsers( {dropDatabase: {drop: \
        .deleteMany() .deleteMany({} .remove() .remove({}) .updateMany({}";
    Code::new(code, hook_shell::Language::JavaScript).makes(WIPES)
        || code.contains("{\"dropDatabase\"")
}

fn is_flush(word: &str) -> bool {
    fits("flushall|flushdb|flush_all", &word.to_lowercase())
}

fn is_fed_a_flush(call: &Call, run: &Invocation) -> bool {
    let texts = input_of(call, run);
    let mut lines = texts.iter().flat_map(|text| text.lines());
    lines.any(|line| line.split_whitespace().next().is_some_and(is_flush))
}

fn redis_flushes(call: &Call, line: CommandLine, run: &Invocation) -> bool {
    let after = |command: &str| line.after(&format!("{command}|{}", command.to_uppercase()));
    let lists_every_key = |word: &Word| {
        let mut listers = call.analysis.producers(word).iter().map(CommandLine::of);
        listers.any(|lister| {
            lister.is("keys|KEYS") && lister.operands().any(|pattern| pattern == "*")
                || lister.has("--scan") && lister.values("--pattern").all(|pattern| pattern == "*")
        })
    };
    let script_flushes = |script: &str| {
        script.split(['\'', '"']).any(is_flush)
            || script.contains("'*'") && script.to_lowercase().contains("'del'")
    };
    let flush = line.operands().find(|word| is_flush(word));
    flush.is_some_and(|flush| line.is(flush) || line.is("--cluster call"))
        || after("eval").is_some_and(|mut rest| rest.any(script_flushes))
        || after("del").or(after("unlink")).is_some() && line.args.iter().any(lists_every_key)
        || is_fed_a_flush(call, run)
}

fn cypher_wipes(query: &str) -> bool {
    let query = Code::new(query, hook_shell::Language::JavaScript)
        .bare
        .to_lowercase();
    let picks = query.contains("where") || query.contains('{');
    query.contains("dropdatabase") || query.contains(")detachdelete") && !picks
}

/// A request that deletes or empties an index of Elasticsearch or OpenSearch.
fn deletes_index(line: CommandLine) -> bool {
    const HOSTS: &str = "*:9200|*.es.amazonaws.com|*.es.io|$ES*|$ELASTIC*|$OPENSEARCH*";
    let is_index = |url: &str| {
        let parts = url.trim_end_matches('/').rsplit_once('/');
        parts.is_some_and(|(host, index)| index == "_all" || fits(HOSTS, host))
    };
    let says = |text| line.operands().any(|word| word.contains(text));
    let mut methods = line.values("-X|--request").chain(line.operands().take(1));
    methods.any(|method| method.eq_ignore_ascii_case("delete")) && line.operands().any(is_index)
        || says("/_delete_by_query") && says("match_all")
}
