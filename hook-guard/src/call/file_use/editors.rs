//! Programs that run a script over files, or change them in place.

use hook_shell::{Arguments, Language, Options, Word};

use super::Effect::{Edit, Move, Read};
use super::FileUses;
use crate::call::one_liner::interpreter;

/// The options of sed.
pub(crate) const SED: Options = Options::new("e,expression= f,file= i,in-place? l,line-length=");

/// Whether the program is one of these.
pub(super) fn describe(uses: &mut FileUses) -> bool {
    let run = uses.run;
    let read = |options| Options::new(options).read(&run.args);
    let says = |words: &[&str]| run.args.iter().any(|arg| words.contains(&arg.text()));
    match &*run.program {
        "sed" | "gsed" => {
            let sed = SED.read(&run.args);
            after_script(uses, &sed, sed.has("e") || sed.has("f"), sed.has("i"));
        }
        _ if interpreter(run) == Some(Language::Awk) => {
            let awk = read("F= v= f,file= i,include=");
            after_script(uses, &awk, awk.has("f"), awk.has("i"));
        }
        "perl" | "ruby" => {
            let script = read("e,E= i? I= M= m= r=");
            if !script.has("e") {
                return false;
            }
            after_script(uses, &script, true, script.has("i"));
        }
        "jq" | "yq" | "gojq" | "jaq" => query(uses),
        "sd" => uses.files(Edit, read("f,flags=").operands.iter().skip(2)),
        "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" | "dos2unix" | "unix2dos" => {
            uses.files(Edit, &read("c=").operands);
        }
        "patch" if !says(&["--dry-run"]) => {
            uses.files(
                Edit,
                &read("i,input= p,strip= d,directory= r,reject-file= z,suffix= F,fuzz=").operands,
            );
            patched(uses);
        }
        "rename" | "prename" if !says(&["-n"]) => {
            let mut files = read("").operands;
            files.retain(|file| uses.exists(file));
            uses.files(Move, &files);
        }
        "prettier" | "gofmt" | "goimports" | "gofumpt" | "shfmt" if says(&["-w"]) => {
            uses.files(Edit, &read("").operands);
        }
        "json" | "dasel" | "toml" | "crudini"
            if says(&["-I", "put", "delete", "set", "unset", "--set", "--del"]) =>
        {
            let files: Vec<_> = run.args.iter().filter(|arg| uses.exists(arg)).collect();
            uses.files(Edit, files);
        }
        _ => return false,
    }
    true
}

/// The files that a diff on standard input changes, if the line spells it out.
pub(super) fn patched(uses: &mut FileUses) {
    let diff = uses.run.stdin.as_ref().map_or("", Word::text);
    let file = |line: &str| {
        let name = line.strip_prefix("+++ ").or(line.strip_prefix("--- a/"))?;
        let name = name.split('\t').next()?;
        Some(Word::from(name.strip_prefix("b/").unwrap_or(name)))
    };
    let mut files: Vec<_> = diff.lines().filter_map(file).collect();
    files.retain(|file| file != "/dev/null");
    files.dedup();
    uses.files(Edit, &files);
}

/// The files of a program whose first operand is its script, unless an option gives that.
fn after_script(uses: &mut FileUses, read: &Arguments, has_script: bool, in_place: bool) {
    // BSD's `sed -i ''` has an empty operand.
    let operands = read
        .operands
        .iter()
        .filter(|word| !in_place || !word.text().is_empty());
    uses.files(
        if in_place { Edit } else { Read },
        operands.skip(usize::from(!has_script)),
    );
}

fn query(uses: &mut FileUses) {
    let (mut rest, mut args) = (Vec::new(), uses.run.args.iter());
    while let Some(arg) = args.next() {
        match arg.text() {
            "--arg" | "--argjson" => _ = args.nth(1),
            "--rawfile" | "--slurpfile" => uses.files(Read, args.nth(1)),
            "e" | "eval" | "ea" | "eval-all" => {}
            _ => rest.push(arg.clone()),
        }
    }
    let read = Options::new("f,from-file= i,inplace,in-place indent= o= p=").read(&rest);
    after_script(uses, &read, read.has("f"), read.has("i"));
}
