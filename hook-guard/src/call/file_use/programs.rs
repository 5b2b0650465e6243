//! What each program does to the files among its arguments.

use hook_shell::{Dialect, Options, Word};

use super::Effect::{Delete, Edit, MayRead, Permissions, Read, Write};
use super::collect::is_blank_device;
use super::{FileUses, Manner, archives, editors, fed, generators, git, search, transfer, windows};
use crate::call::command_line::fits;

pub(super) fn describe(uses: &mut FileUses) {
    let run = uses.run;
    let mut flags = run.args.iter().take_while(|arg| *arg != "--");
    if run.args.is_empty() && run.dialect == Dialect::Bash
        || flags.any(|flag| flag == "--help" || flag == "--version")
        || windows::describe(uses)
        || transfer::describe(uses)
        || archives::describe(uses)
        || search::describe(uses)
        || editors::describe(uses)
        || generators::describe(uses)
    {
        return;
    }
    let read = |options| Options::new(options).read(&run.args);
    match &*run.program {
        "rm" | "grm" => {
            let rm = read("r,R,recursive");
            uses.add(Delete, &rm.operands, rm.has("r"));
        }
        "rimraf" | "del-cli" | "premove" | "srm" | "wipe" => {
            uses.add(Delete, &read("").operands, true);
        }
        "unlink" => uses.files(Delete, &read("").operands),
        "trash" | "trash-put" | "trash-cli" => {
            uses.add(super::Effect::Move, &read("").operands, true);
        }
        "shred" => {
            let files = read("n,iterations= s,size= random-source=").operands;
            uses.in_manner(Write, &files, false, &Manner::Erase);
        }
        "truncate" => {
            let files = read("s,size= r,reference=").operands;
            uses.in_manner(Write, &files, false, &Manner::Erase);
        }
        "find" | "gfind" if run.args.iter().any(|arg| arg == "-delete") => {
            uses.adopt(fed::selected(run, &[], Delete).unwrap_or_default(), false);
        }
        "chmod" | "chown" | "chgrp" | "chattr" | "chflags" | "setfacl" => {
            let change = read("R,recursive reference= m,modify=");
            // A mode such as `-x` reads as an option, and one such as `644` names no file.
            uses.add(Permissions, &change.operands, change.has("R"));
        }
        "tee" | "sponge" => {
            let tee = read("a,append");
            for file_use in uses.add(
                if tee.has("a") { Edit } else { Write },
                &tee.operands,
                false,
            ) {
                file_use.text = super::printed(run);
            }
        }
        "touch" => {
            let mut files = read("d,date= r,reference= t=").operands;
            files.retain(|file| file.known().is_some() && !uses.exists(file));
            uses.in_manner(Write, &files, false, &Manner::Generate);
        }
        "dd" => {
            let mut inputs = run.args.iter().filter_map(|arg| arg.strip_prefix("if="));
            let manner = if inputs.any(|file| is_blank_device(&file)) {
                Manner::Erase
            } else {
                Manner::Plain
            };
            for arg in &run.args {
                uses.files(Read, &arg.strip_prefix("if="));
                uses.in_manner(Write, &arg.strip_prefix("of="), false, &manner);
            }
        }
        "dotenv" | "dotenvx" if !uses.wraps => dotenv(uses),
        "sort" => {
            let sort =
                read("o,output= k,key= t,field-separator= T,temporary-directory= S,buffer-size=");
            uses.files(Read, &sort.operands);
            uses.files(Write, sort.value("o"));
        }
        "diff" if read("q,brief x,exclude= L,label= I= F=").has("q") => {}
        // Its other words are titles, labels and queries.
        "gh" if run
            .args
            .first()
            .is_some_and(|noun| fits("issue|pr|label|search", noun.text())) =>
        {
            let gh = read("F,body-file= t,title= b,body=");
            uses.in_manner(Read, gh.values("F"), false, &Manner::Send);
        }
        "cat" | "bat" | "batcat" | "tac" | "nl" | "head" | "tail" | "less" | "more" | "view"
        | "cut" | "paste" | "uniq" | "rev" | "fold" | "fmt" | "pr" | "column" | "comm" | "join"
        | "diff" | "sdiff" | "strings" | "xxd" | "od" | "hexdump" | "hd" | "base64" | "base32"
        | "iconv" | "expand" | "shuf" | "split" | "zcat" | "xclip" => {
            let options = match &*run.program {
                "diff" | "sdiff" => {
                    "x,exclude= L,label= I,ignore-matching-lines= F,show-function-line="
                }
                "bat" | "batcat" => "l,language= file-name= m,map-syntax=",
                _ => "",
            };
            uses.files(Read, &read(options).operands);
        }
        "xargs" => uses.files(
            Read,
            Options::new("a,arg-file=")
                .stop_at_operand()
                .read(&run.args)
                .value("a"),
        ),
        "openssl" => openssl(uses),
        "ssh-keygen" => {
            let keygen = read("f= t= b= C= N= P= R= F= E= m=");
            if !["y", "l", "e", "R", "F", "Y"]
                .iter()
                .any(|flag| keygen.has(flag))
            {
                uses.in_manner(Write, keygen.value("f"), false, &Manner::Generate);
            }
        }
        "git" => git::describe(uses),
        program if only_names(program) || uses.wraps => {}
        _ => unknown(uses),
    }
}

/// Whether a program shows no content: it names or lists files, or takes them as its keys.
fn only_names(program: &str) -> bool {
    const PROGRAMS: &str = "echo printf cd pushd ls eza exa tree stat file du df wc test [ [[ find \
        fd fdfind locate which type basename dirname realpath readlink namei mkdir rmdir lsof fuser \
        lsattr getfacl xattr inotifywait fswatch cmp md5sum md5 shasum sha1sum sha256sum sha512sum \
        cksum export local declare unset set true : sleep source . ssh ssh-add ssh-copy-id sftp mosh \
        direnv dotenv-linter env-cmd keytool jarsigner apksigner mkcert";
    PROGRAMS.split(' ').any(|listed| listed == program)
}

/// The loaders of env files can also print and set their values.
fn dotenv(uses: &mut FileUses) {
    let read = Options::new("f,e,file,env-file= p=").read(&uses.run.args);
    let effect = match read.operands.first().map(Word::text) {
        Some("list" | "get") => Read,
        Some("set" | "unset") => Edit,
        _ if read.has("p") => Read,
        _ => return,
    };
    uses.files(effect, [read.value("f").unwrap_or(&".env".into())]);
}

fn openssl(uses: &mut FileUses) {
    const OPENSSL: Options = Options::new("in= out,keyout=")
        .single_dash()
        .no_abbreviations();
    let read = OPENSSL.read(&uses.run.args);
    uses.in_manner(Write, read.values("out"), false, &Manner::Generate);
    let verb = read.operands.first().map_or("", Word::text);
    let converts = matches!(verb, "rsa" | "ec" | "dsa" | "pkey" | "pkcs8" | "pkcs12");
    let quiet = ["noout", "pubout", "pubin", "nokeys", "out"]
        .iter()
        .any(|flag| read.has(flag));
    if matches!(verb, "enc" | "base64")
        || converts && (!quiet || read.has("text") && !read.has("pubin"))
    {
        uses.files(Read, read.value("in"));
    }
}

/// Any word may be a file that the program reads, unless an option says what it is for.
fn unknown(uses: &mut FileUses) {
    let args = &uses.run.args;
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
            uses.in_manner(Write, [&value], false, &Manner::Generate);
        } else if rewrites && uses.exists(&value) {
            uses.files(Edit, [&value]);
        } else if !hands_over(option) && !value.text().contains('\n') {
            uses.files(MayRead, [&value]);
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
    matches!(&*option, "-i" | "-k" | "-e" | "-m" | "--body" | "--search")
        || PURPOSES.iter().any(|purpose| option.contains(purpose))
}
