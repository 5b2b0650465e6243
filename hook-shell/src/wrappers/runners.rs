//! Package managers and environment tools that run a program for a project.

use super::{Launch, after_dashes, leading, leading_exact};
use crate::interpreter::language_of;
use crate::{Arguments, Invocation, Language, Options, Word};

const NODE: &str = "p,package= c,call= w,workspace= C,dir,cwd,prefix= F,filter= registry= cache= loglevel= userconfig=";
const PNPM: &str = "package= c,shell-mode C,dir,cwd= F,filter= reporter= workspace-concurrency=";
const UV: &str = "with,w= with-requirements= with-editable= from= p,python= project= directory= package= extra= group= \
    only-group= no-group= env-file= index= index-url= extra-index-url= default-index= config-file= cache-dir= spec= m,module";

pub(super) fn launch(run: &Invocation) -> Option<Launch> {
    let args = &run.args[..];
    match &*run.program {
        "npx" | "pnpx" | "bunx" => node(args),
        "npm" => subcommand(NODE, args, &["exec", "x"], node),
        "pnpm" | "yarn" | "bun" => node_manager(run),
        "corepack" => Launch::command(args)
            .filter(|_| matches!(args[0].text(), "pnpm" | "yarn" | "npm" | "npx")),
        "uvx" => uv(args),
        "uv" => subcommand(UV, args, &["run"], uv).or_else(|| {
            subcommand(UV, args, &["tool"], |args| {
                subcommand(UV, args, &["run"], uv)
            })
        }),
        "pipx" => subcommand("", args, &["run"], uv),
        "bundle" | "bundler" => subcommand("", args, &["exec", "e"], rest),
        "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pixi" | "devbox" | "railway"
        | "doppler" | "op" | "infisical" | "dotenvx" | "volta" | "foreman" | "honcho" => {
            subcommand("C,directory= P,project=", args, &["run"], dashes_or_rest)
        }
        "conda" | "mamba" | "micromamba" => subcommand("", args, &["run"], |args| {
            let read = leading_exact("n,name= p,prefix= cwd= r,root-prefix=", args);
            Some(Launch::command(&read.operands)?.in_dir(read.value("cwd")))
        }),
        "rbenv" | "pyenv" | "nodenv" | "asdf" | "composer" | "opam" | "stack" | "cabal" | "fnm"
        | "lerna" | "berks" => subcommand("", args, &["exec"], dashes_or_rest),
        "rustup" => subcommand("", args, &["run"], after_one),
        "direnv" | "nvm" => subcommand("", args, &["exec"], after_one),
        "aws-vault" | "chamber" => subcommand("", args, &["exec"], |args| {
            dashes(args).or_else(|| after_one(args))
        }),
        "mise" | "rtx" => subcommand("C,cd=", args, &["exec", "x"], |args| {
            dashes(args)
                .or_else(|| Launch::script(Options::new("c,command=").read(args).value("c")))
        }),
        "dotenv" | "godotenv" | "env-cmd" => {
            let read = leading_exact("e= f,file= v= p= c?", args);
            let words = read
                .operands
                .strip_prefix(&["run".into()])
                .unwrap_or(&read.operands);
            let manages = matches!(words.first()?.text(), "list" | "get" | "set" | "unset");
            Some(
                Launch::command(after_dashes(words))
                    .filter(|_| !manages)?
                    .with_env(read.values("v")),
            )
        }
        "nix-shell" => Launch::script(
            Options::new("run,command=")
                .no_abbreviations()
                .read(args)
                .value("run"),
        ),
        "nix" => Launch::command(
            &args[args
                .iter()
                .position(|word| word == "-c" || word == "--command")?
                + 1..],
        ),
        "concurrently" => {
            let read =
                Options::new("n,names= c,prefix-colors= p,prefix= s,success= m,max-processes=")
                    .read(args);
            // `npm:lint` is short for `npm run lint`.
            let in_full = |word: &Word| match word.split_once(':') {
                Some((manager, script))
                    if matches!(manager.text(), "npm" | "pnpm" | "yarn" | "bun") =>
                {
                    Word::join([&manager, &script], " run ")
                }
                _ => word.clone(),
            };
            let commands: Vec<_> = read.operands.iter().map(in_full).collect();
            Launch::script([&Word::join(&commands, " &\n")])
        }
        "spring" | "microk8s" | "k3s" | "shx" => rest(args),
        "cmake" if args.first()? == "-E" => match args.get(1)?.known()? {
            "remove_directory" => {
                Launch::command(&[&["rm".into(), "-r".into()], &args[2..]].concat())
            }
            _ => Launch::command(&args[1..]),
        },
        "hub" => Launch::command(&[&["git".into()], args].concat()),
        "minikube" if args.first()? == "kubectl" => {
            Launch::command(&[&args[..1], after_dashes(&args[1..])].concat())
        }
        "hyperfine" => {
            let read = Options::new("p,prepare,s,setup,c,cleanup= w,warmup= r,runs= n,command-name= m= M= export-json= export-markdown= S,shell=").read(args);
            Launch::script([&Word::join(
                read.values("prepare").chain(&read.operands),
                "\n",
            )])
        }
        "nodemon" => Launch::script(Options::new("x,exec=").read(args).value("exec")),
        "watchexec" => Launch::script(
            &leading(
                "w,watch= e,exts= f,filter= i,ignore= d,debounce= s,signal=",
                args,
            )
            .operands,
        ),
        "git" => git(run),
        program if language_of(program) == Some(Language::Python) => python(args),
        _ => None,
    }
}

/// Hands the words after one of the `verbs` to `then`.
fn subcommand(
    options: &'static str,
    args: &[Word],
    verbs: &[&str],
    then: impl Fn(&[Word]) -> Option<Launch>,
) -> Option<Launch> {
    let read = leading_exact(options, args);
    let (verb, args) = read.operands.split_first()?;
    verbs
        .contains(&verb.known()?)
        .then(|| then(args))?
        .map(|launch| in_named_dir(launch, &read))
}

fn in_named_dir(launch: Launch, read: &Arguments) -> Launch {
    let elsewhere = ["filter", "workspace", "r", "recursive"]
        .iter()
        .any(|name| read.has(name));
    let package = elsewhere.then(|| Word::variable("$package"));
    launch.in_dir(
        package
            .as_ref()
            .or(read.value("C"))
            .or(read.value("directory")),
    )
}

fn rest(args: &[Word]) -> Option<Launch> {
    let read = leading("", args);
    match &read.operands[..] {
        _ if read.has("help") => None,
        [script] if script.text().contains(' ') => Launch::script([script]),
        words => Launch::command(words),
    }
}

fn after_one(args: &[Word]) -> Option<Launch> {
    Launch::command(after_dashes(leading("", args).operands.get(1..)?))
}

fn dashes(args: &[Word]) -> Option<Launch> {
    Launch::command(&args[args.iter().position(|word| word == "--")? + 1..])
}

/// A `--` ends the tool's options only if they come first.
fn dashes_or_rest(args: &[Word]) -> Option<Launch> {
    args.first()?
        .text()
        .starts_with('-')
        .then(|| dashes(args))
        .flatten()
        .or_else(|| rest(args))
}

fn node(args: &[Word]) -> Option<Launch> {
    let read = leading_exact(NODE, args);
    let launch = match (read.value("call"), &read.operands[..]) {
        _ if read.has("help") => None,
        (Some(script), _) => Launch::script([script]),
        (None, [name, dashes, rest @ ..]) if dashes == "--" => {
            Launch::command(&[std::slice::from_ref(name), rest].concat())
        }
        (None, words) => Launch::command(words),
    };
    Some(in_named_dir(launch?, &read))
}

/// `pnpm`, `yarn` and `bun` also run a package's program when given its bare name.
fn node_manager(run: &Invocation) -> Option<Launch> {
    const OWN: &str = "add audit bin build cache config create dedupe deploy dev doctor env fetch format global help i import info \
        init install licenses link lint list ln login logout ls npm outdated pack patch plugin pm prune publish rb \
        rebuild remove rm root set setup start store t test un uninstall unlink up update upgrade version view why workspaces";
    let read = leading_exact(PNPM, &run.args);
    let launch = match &read.operands[..] {
        _ if read.has("help") => None,
        [verb, _, words @ ..] if verb == "workspace" => {
            let words = [std::slice::from_ref(&run.name), words].concat();
            Some(Launch::command(&words)?.in_dir(Some(&Word::variable("$package"))))
        }
        [verb, args @ ..] if matches!(verb.known()?, "exec" | "dlx" | "x") => {
            let inner = leading_exact(PNPM, args);
            let shell = read.has("c")
                || inner.has("c")
                || verb == "exec" && run.program != "pnpm" && inner.operands.len() == 1;
            if shell {
                Launch::script(&inner.operands)
            } else {
                Launch::command(&inner.operands)
            }
        }
        [verb, args @ ..] => {
            let words = if verb == "run" {
                leading_exact(PNPM, args).operands
            } else {
                read.operands.clone()
            };
            // With no arguments it is as likely a script of `package.json`, which is not read.
            let own = OWN
                .split(' ')
                .any(|own| words.first().is_some_and(|name| name == own));
            Launch::command(&words).filter(|_| words.len() > 1 && !own)
        }
        [] => None,
    };
    Some(in_named_dir(launch?, &read))
}

fn uv(args: &[Word]) -> Option<Launch> {
    let read = leading_exact(UV, args);
    Some(
        Launch::command(&read.operands)
            .filter(|_| !read.has("help"))?
            .in_dir(read.value("directory")),
    )
}

fn python(args: &[Word]) -> Option<Launch> {
    let read = leading("m= c= W= X=", args);
    let (name, module) = read
        .options()
        .find(|(name, _)| matches!(*name, "m" | "c"))?;
    let module = module.filter(|_| name == "m")?;
    // The module's own options follow it, so they are taken from `args` and not from `read`.
    let at = args
        .iter()
        .position(|word| word.text().ends_with(module.text()))?;
    Launch::command(&[std::slice::from_ref(module), &args[at + 1..]].concat())
}

fn git(run: &Invocation) -> Option<Launch> {
    let runs = |word: &Word| matches!(word.text(), "foreach" | "bisect" | "rebase" | "-c");
    if !run.args.iter().any(runs) {
        return None;
    }
    let read = Options::GIT.read(&run.args);
    let (verb, args) = read.operands.split_first()?;
    let alias = read
        .values("c")
        .filter_map(|setting| setting.strip_prefix(&format!("alias.{verb}=")))
        .last();
    let launch = match (alias, verb.known()?) {
        (Some(alias), _) => {
            let body = alias
                .strip_prefix("!")
                .unwrap_or_else(|| Word::join([&"git".into(), &alias], " "));
            Launch::script(
                &[body]
                    .into_iter()
                    .chain(args.iter().map(Word::quoted))
                    .collect::<Vec<_>>(),
            )
        }
        (None, "submodule") => subcommand("", args, &["foreach"], |args| {
            Some(rest(args)?.in_dir(Some(&Word::variable("$sm_path"))))
        }),
        (None, "bisect") => subcommand("", args, &["run"], Launch::command),
        (None, "rebase") => Launch::script([&Word::join(
            Options::new("x,exec=").read(args).values("exec"),
            "\n",
        )]),
        _ => None,
    }?;
    let dir = launch.dir.clone().or(read.value("C").cloned());
    Some(launch.in_dir(dir.as_ref()))
}
