//! Commands whose whole job is to print a credential.

use std::cell::OnceCell;

use hook_core::Tool;
use hook_project::secret_values::{Secrets, is_secret_name};
use hook_shell::{Invocation, Origin, Word};

use crate::call::command_line::{CommandLine, fits};
use crate::call::{Call, Via};

pub(super) fn is_printed_by(call: &Call, run: &Invocation) -> bool {
    (asks_a_store(run) || prints_variable(call, run)) && !run.args.iter().any(|arg| arg == "--help")
}

/// A statement of PowerShell that is only a secret variable. It starts no program, and prints it.
pub(super) fn printing_statement<'a>(call: &Call<'a>) -> Option<&'a str> {
    let is_typed = matches!((call.tool, &call.via), (Tool::PowerShell(_), Via::Typed));
    let line = call.tool.command().filter(|_| is_typed)?;
    let environment = call.project.environment();
    line.split([';', '\n']).map(str::trim).find(|statement| {
        let name = statement.trim_matches('"').strip_prefix("$env:");
        name.and_then(|name| environment.variable(name))
            .is_some_and(|value| {
                Secrets::of_variables(environment)
                    .values()
                    .any(|secret| value.contains(secret))
            })
    })
}

fn asks_a_store(run: &Invocation) -> bool {
    let has = |word: &str| run.args.iter().any(|arg| arg == word);
    let line = CommandLine::of(run);
    match &*run.program {
        "gh" | "glab" => line.is_any(
            "auth token, auth status --show-token|-t, auth git-credential get, config get *token",
        ),
        "git" => line.is_any("credential fill, credential-* get"),
        "gcloud" => has("print-access-token") || has("print-identity-token") || line.is("secrets versions access"),
        "az" => has("get-access-token") || line.is_any("keyvault secret show, storage account keys list, acr credential show, ad sp create-for-rbac"),
        "aws" => line.is_any(
            "configure export-credentials, configure get *aws_secret_access_key|*aws_session_token, \
             secretsmanager get-secret-value, ssm get-parameter* --with-decryption, \
             ecr|ecr-public get-login-password, ecr|codeartifact get-authorization-token, \
             sts get-session-token|assume-role*, eks get-token, iam create-access-key",
        ),
        "kubectl" => {
            let shows_data = |format| fits("yaml|json|*.data*", format);
            line.is_any("config view --raw|--flatten, create token")
                || line.is("get secret|secrets|secret/*") && line.values("-o|--output").any(shows_data)
        }
        "security" => {
            has("dump-keychain")
                || (has("find-generic-password") || has("find-internet-password")) && (has("-w") || has("-g"))
        }
        "gpg" => has("--export-secret-keys") && !has("--output") && !has("-o"),
        "secret-tool" => line.is("lookup|search"),
        "pass" | "gopass" => line.is("show|*/*") && !line.has("-c|--clip"),
        "keyring" => line.is("get"),
        "op" => line.is_any("read, item get --reveal") && !line.has("-o|--out-file"),
        "bw" => line.is("get password|item|totp"),
        "vault" => line.is_any("kv get, print token, token create, read secret/*|kv/*"),
        "heroku" => line.is("auth:token|config"),
        "doppler" => line.is_any("secrets get, secrets download --no-file"),
        "fly" | "flyctl" => line.is("auth token"),
        "npm" | "pnpm" | "yarn" => line.is_any("config get *_authToken|*npmAuthToken, token create"),
        helper => fits("docker-credential-*|git-credential-*", helper) && has("get"),
    }
}

/// As `echo $GITHUB_TOKEN` and `printenv GITHUB_TOKEN` do.
fn prints_variable(call: &Call, run: &Invocation) -> bool {
    let environment = call.project.environment();
    let known = OnceCell::new();
    let secrets = || known.get_or_init(|| Secrets::of_variables(environment));
    let holds_secret = |text: &str| secrets().values().any(|value| text.contains(value));
    // The shell's profile may set a variable that the hook does not have.
    let is_secret = |name: &str| match environment.variable(name) {
        Some(value) => holds_secret(&value),
        None => is_secret_name(name) && !name.contains(char::is_lowercase),
    };
    let shows_one = |word: &Word| {
        let mut names = variables_in(word.source());
        match word.origin() {
            Some(Origin::Variable) => {
                names.any(|name| word.text().contains(name) && is_secret(name))
            }
            Some(_) => false,
            // It may have come by way of another variable.
            None if word.text() != word.source() && word.source().contains(['$', '%']) => {
                let is_its_own = |name: &str| {
                    let value = environment.variable(name).unwrap_or_default();
                    !value.is_empty() && word.text().contains(&value) && holds_secret(&value)
                };
                let is_copied = |value: &str| {
                    value.len() >= 12
                        && word.text().contains(value)
                        && !word.source().contains(value)
                };
                names.any(is_its_own)
                    || word.text().len() >= 12 && secrets().values().any(is_copied)
            }
            None => false,
        }
    };
    let names_one = |prefix: &str, word: &Word| {
        let (start, name) = word
            .text()
            .split_at_checked(prefix.len())
            .unwrap_or_default();
        start.eq_ignore_ascii_case(prefix) && is_secret(name)
    };
    match &*run.program {
        "printenv" => run.args.iter().any(|name| is_secret(name.text())),
        "declare" | "typeset" => {
            run.args.iter().any(|flag| flag == "-p")
                && run.args.iter().any(|name| is_secret(name.text()))
        }
        "echo" | "printf" | "print" | "write-output" | "write-host" => {
            run.args.iter().any(shows_one)
        }
        "node" => {
            matches!(&run.args[..], [flag, code] if flag == "-p" && names_one("process.env.", code))
        }
        "get-childitem" | "get-item" | "get-content" => {
            run.args.iter().any(|path| names_one("env:", path))
        }
        "cat" => {
            run.args.is_empty()
                && (run.stdin.as_ref()).is_some_and(|text| holds_secret(text.text()))
        }
        _ => false,
    }
}

/// The variables whose whole values a word takes in. `${#A}`, `${A:+set}` and `${A:0:4}` do not.
pub(super) fn variables_in(source: &str) -> impl Iterator<Item = &str> {
    source.split('$').skip(1).filter_map(|rest| {
        let braced = rest.strip_prefix('{');
        let rest = braced.unwrap_or(rest);
        let rest = rest.strip_prefix("env:").unwrap_or(rest);
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
        let is_whole = braced.is_none()
            || after
                .trim_start_matches(':')
                .starts_with(['}', '-', '=', '?']);
        (is_whole && !name.is_empty()).then_some(name)
    })
}
