//! What each program does to the files among its arguments.

use hook_shell::{Arguments, Dialect, Options, Word};

use super::Effect::{Delete, Edit, MayRead, Permissions, Read, Write};
use super::{Manner, Touches, fed, search, transfer, windows};
use crate::command_line::fits;
use crate::guard::git::Git;

pub(super) fn describe(touches: &mut Touches) {
    let run = touches.run;
    let mut flags = run.args.iter().take_while(|arg| *arg != "--");
    if run.args.is_empty() && run.dialect == Dialect::Bash
        || flags.any(|flag| flag == "--help" || flag == "--version")
        || windows::describe(touches)
        || transfer::describe(touches)
        || search::describe(touches)
    {
        return;
    }
    let read = |options| Options::new(options).read(&run.args);
    match &*run.program {
        "rm" | "grm" => {
            let rm = read("r,R,recursive");
            touches.add(Delete, &rm.operands, rm.has("r"));
        }
        "rimraf" | "del-cli" | "premove" | "srm" | "wipe" => {
            touches.add(Delete, &read("").operands, true);
        }
        "unlink" => touches.files(Delete, &read("").operands),
        "trash" | "trash-put" => _ = touches.add(super::Effect::Move, &read("").operands, true),
        "shred" => {
            let files = read("n,iterations= s,size= random-source=").operands;
            touches.in_manner(Write, &files, false, &Manner::Erase);
        }
        "truncate" => {
            let files = read("s,size= r,reference=").operands;
            touches.in_manner(Write, &files, false, &Manner::Erase);
        }
        "find" | "gfind" if run.args.iter().any(|arg| arg == "-delete") => {
            touches.adopt(fed::selected(run, &[], Delete).unwrap_or_default(), false);
        }
        "chmod" | "chown" | "chgrp" | "chattr" | "chflags" | "setfacl" => {
            let change = read("R,recursive reference= m,modify=");
            // A mode such as `-x` reads as an option, and one such as `644` names no file.
            touches.add(Permissions, &change.operands, change.has("R"));
        }
        "tee" | "sponge" => {
            let tee = read("a,append");
            for touch in touches.add(
                if tee.has("a") { Edit } else { Write },
                &tee.operands,
                false,
            ) {
                touch.text = super::printed(run);
            }
        }
        "touch" => {
            let mut files = read("d,date= r,reference= t=").operands;
            files.retain(|file| file.known().is_some() && !touches.exists(file));
            touches.in_manner(Write, &files, false, &Manner::Generate);
        }
        "dd" => {
            let is_blank = run
                .args
                .iter()
                .any(|arg| fits("if=/dev/zero|if=/dev/null|if=/dev/*random", arg.text()));
            let manner = if is_blank {
                Manner::Erase
            } else {
                Manner::Plain
            };
            for arg in &run.args {
                touches.files(Read, &arg.strip_prefix("if="));
                touches.in_manner(Write, &arg.strip_prefix("of="), false, &manner);
            }
        }
        "sed" | "gsed" => {
            let sed = read("e,expression,f,file= i,in-place?");
            after_script(touches, &sed, sed.has("e"), sed.has("i"));
        }
        "awk" | "gawk" | "mawk" | "nawk" => {
            let awk = read("F= v= f,file= i,include=");
            after_script(touches, &awk, awk.has("f"), awk.has("i"));
        }
        "perl" | "ruby" => {
            let script = read("e,E= i? I= M= m= r=");
            match script.has("e") {
                true => after_script(touches, &script, true, script.has("i")),
                false => unknown(touches),
            }
        }
        "jq" | "yq" | "gojq" | "jaq" => query(touches),
        "sd" => touches.files(Edit, read("f,flags=").operands.iter().skip(2)),
        "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" | "patch" | "dos2unix"
        | "unix2dos" => {
            let editor = read("c= i,input= p,strip=");
            touches.files(Edit, &editor.operands);
        }
        "sort" => {
            let sort = read("o,output= k,key= t=");
            touches.files(Read, &sort.operands);
            touches.files(Write, sort.value("o"));
        }
        "cat" | "bat" | "batcat" | "tac" | "nl" | "head" | "tail" | "less" | "more" | "view"
        | "cut" | "paste" | "uniq" | "rev" | "fold" | "fmt" | "pr" | "column" | "comm" | "join"
        | "diff" | "sdiff" | "strings" | "xxd" | "od" | "hexdump" | "hd" | "base64" | "base32"
        | "iconv" | "expand" | "shuf" | "split" | "zcat" => {
            touches.files(Read, &read("x,exclude=").operands);
        }
        "xargs" => touches.files(
            Read,
            Options::new("a,arg-file=")
                .stop_at_operand()
                .read(&run.args)
                .value("a"),
        ),
        "openssl" => openssl(touches),
        "ssh-keygen" => {
            let keygen = read("f= t= b= C= N= P= R= F= E= m=");
            if !["y", "l", "e", "R", "F", "Y"]
                .iter()
                .any(|flag| keygen.has(flag))
            {
                touches.in_manner(Write, keygen.value("f"), false, &Manner::Generate);
            }
        }
        "git" => git(touches),
        program if only_names(program) || touches.wraps => {}
        _ => unknown(touches),
    }
}

/// Whether a program shows no content: it names or lists files, or takes them as its keys.
fn only_names(program: &str) -> bool {
    matches!(
        program,
        "echo"
            | "printf"
            | "cd"
            | "pushd"
            | "ls"
            | "eza"
            | "exa"
            | "tree"
            | "stat"
            | "file"
            | "du"
            | "df"
            | "wc"
            | "test"
            | "["
            | "[["
            | "find"
            | "fd"
            | "fdfind"
            | "locate"
            | "which"
            | "type"
            | "basename"
            | "dirname"
            | "realpath"
            | "readlink"
            | "mkdir"
            | "rmdir"
            | "lsof"
            | "lsattr"
            | "getfacl"
            | "cmp"
            | "md5sum"
            | "md5"
            | "shasum"
            | "sha1sum"
            | "sha256sum"
            | "sha512sum"
            | "cksum"
            | "export"
            | "local"
            | "declare"
            | "unset"
            | "set"
            | "true"
            | ":"
            | "sleep"
            | "source"
            | "."
            | "ssh"
            | "ssh-add"
            | "ssh-copy-id"
            | "sftp"
            | "mosh"
            | "direnv"
            | "dotenv"
            | "dotenvx"
            | "dotenv-linter"
            | "env-cmd"
            | "keytool"
            | "jarsigner"
            | "apksigner"
            | "mkcert"
    )
}

/// The files of a program whose first operand is its script, unless an option gives that.
fn after_script(touches: &mut Touches, read: &Arguments, has_script: bool, in_place: bool) {
    // BSD's `sed -i ''` has an empty operand.
    let operands = read
        .operands
        .iter()
        .filter(|word| !in_place || !word.text().is_empty());
    touches.files(
        if in_place { Edit } else { Read },
        operands.skip(usize::from(!has_script)),
    );
}

fn query(touches: &mut Touches) {
    let (mut rest, mut args) = (Vec::new(), touches.run.args.iter());
    while let Some(arg) = args.next() {
        match arg.text() {
            "--arg" | "--argjson" => _ = args.nth(1),
            "--rawfile" | "--slurpfile" => touches.files(Read, args.nth(1)),
            "e" | "eval" | "ea" | "eval-all" => {}
            _ => rest.push(arg.clone()),
        }
    }
    let read = Options::new("f,from-file= i,inplace,in-place indent= o= p=").read(&rest);
    after_script(touches, &read, read.has("f"), read.has("i"));
}

fn openssl(touches: &mut Touches) {
    const OPENSSL: Options = Options::new("in= out,keyout=")
        .single_dash()
        .no_abbreviations();
    let read = OPENSSL.read(&touches.run.args);
    touches.in_manner(Write, read.values("out"), false, &Manner::Generate);
    let verb = read.operands.first().map_or("", Word::text);
    let converts = matches!(verb, "rsa" | "ec" | "dsa" | "pkey" | "pkcs8" | "pkcs12");
    let quiet = ["noout", "pubout", "pubin", "nokeys", "out"]
        .iter()
        .any(|flag| read.has(flag));
    if matches!(verb, "enc" | "base64")
        || converts && (!quiet || read.has("text") && !read.has("pubin"))
    {
        touches.files(Read, read.value("in"));
    }
}

fn git(touches: &mut Touches) {
    let Some(git) = Git::read(touches.run) else {
        return;
    };
    let first = touches.list.len();
    let read = git.options(
        "n,dry-run cached,staged S= G= e= m,message= s,source= b,B= p,u,patch \
         name-only,name-status,stat,quiet",
    );
    let files = &read.operands;
    match git.verb.text() {
        "rm" | "mv" | "add" if read.has("dry-run") => {}
        "rm" if !read.has("cached") => _ = touches.in_manner(Delete, files, true, &Manner::Git),
        "mv" => {
            let (to, from) = files.split_last().unzip();
            touches.in_manner(
                super::Effect::Move,
                from.unwrap_or_default(),
                true,
                &Manner::Git,
            );
            touches.in_manner(Write, to, false, &Manner::Git);
        }
        "checkout" | "restore" if !read.has("staged") => {
            let on_disk: Vec<_> = files.iter().filter(|file| touches.exists(file)).collect();
            touches.in_manner(Edit, on_disk, false, &Manner::Git);
        }
        "log" if !read.has("patch") => {}
        "show" | "cat-file" | "diff" | "log" | "blame" if !read.has("stat") => {
            for file in files
                .iter()
                .filter(|file| !file.text().starts_with(":!") && !file.text().starts_with(":("))
            {
                let in_commit = file.split_once(':').map(|(_, path)| path);
                touches.files(Read, [in_commit.as_ref().unwrap_or(file)]);
            }
        }
        "grep" => touches.files(Read, files.iter().skip(usize::from(!read.has("e")))),
        "add" | "hash-object" => touches.files(Read, files),
        _ => {}
    }
    for touch in &mut touches.list[first..] {
        touch.place = git.place.clone();
    }
}

/// Any word may be a file that the program reads, unless an option says what it is for.
fn unknown(touches: &mut Touches) {
    let args = &touches.run.args;
    let rewrites = args
        .iter()
        .any(|arg| matches!(arg.known(), Some("--write" | "--fix" | "--in-place")));
    let mut last_option = "";
    for arg in args {
        let (option, value) = match arg.text().starts_with('-') {
            true => match arg.split_once('=') {
                Some((name, value)) => (&arg.text()[..name.text().len()], value),
                None => {
                    last_option = arg.text();
                    continue;
                }
            },
            false => (last_option, arg.clone()),
        };
        last_option = "";
        let value = value.split_once('@').map_or(value, |(_, file)| file);
        if matches!(
            option,
            "-o" | "--output" | "--out" | "--outfile" | "--output-file"
        ) {
            touches.in_manner(Write, [&value], false, &Manner::Generate);
        } else if rewrites && touches.exists(&value) {
            touches.files(Edit, [&value]);
        } else if !hands_over(option) && !value.text().contains('\n') {
            touches.files(MayRead, [&value]);
        }
    }
}

/// Whether an option's value is the program's own key or env file, or only a name.
fn hands_over(option: &str) -> bool {
    const PURPOSES: [&str; 19] = [
        "env", "key", "cert", "identity", "cred", "config", "ssl", "tls", "pem", "secret", "netrc",
        "auth", "account", "exclude", "ignore", "watch", "title", "message", "name",
    ];
    let option = option.to_ascii_lowercase();
    matches!(&*option, "-i" | "-k" | "-e" | "-m")
        || PURPOSES.iter().any(|purpose| option.contains(purpose))
}
