//! Which files hold secrets: told by name, and by a look inside where the name leaves it open.

use std::path::{Path, PathBuf};

use crate::Project;
use crate::config::Origin;

const TEMPLATES: [&str; 10] = [
    "example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "default", "schema", "j2",
];
/// Endings that make `.env.d.ts` or `credentials.md` code or prose.
const SOURCE: [&str; 10] = [
    "js", "mjs", "cjs", "ts", "py", "rb", "go", "rs", "md", "pub",
];
const PUBLIC: [&str; 12] = [
    "pub",
    "public",
    "pubkey",
    "cert",
    "certificate",
    "certs",
    "crt",
    "ca",
    "cacert",
    "chain",
    "fullchain",
    "bundle",
];
const NAMES: [&str; 19] = [
    ".secrets",
    ".databrickscfg",
    ".terraformrc",
    "rclone.conf",
    ".envrc",
    ".dev.vars",
    ".flaskenv",
    ".netrc",
    "_netrc",
    ".pgpass",
    ".my.cnf",
    ".git-credentials",
    ".pypirc",
    ".vault-token",
    ".s3cfg",
    ".boto",
    ".credentials.json",
    "credentials.json",
    "kubeconfig",
];
const PATHS: [&str; 17] = [
    "/.azure/credentials",
    "/.oci/config",
    "/doctl/config.yaml",
    "/age/keys.txt",
    "/kubernetes/admin.conf",
    "/.docker/config.json",
    "/gh/hosts.yml",
    "/.cargo/credentials",
    "/.cargo/credentials.toml",
    "/.gem/credentials",
    "/credentials.tfrc.json",
    "/gcloud/credentials.db",
    "/gcloud/access_tokens.db",
    "/application_default_credentials.json",
    "/.azure/accesstokens.json",
    "/etc/shadow",
    "/.gnupg/secring.gpg",
];
const INSIDE: [&str; 9] = [
    "/.aws/credentials",
    "/.kube/config",
    "/run/secrets/",
    "/.aws/sso/cache/",
    "/.aws/cli/cache/",
    "/gcloud/legacy_credentials/",
    "/.azure/msal_",
    "/private-keys-v1.d/",
    "/etc/ssl/private/",
];
/// Folders whose whole purpose is to hold keys.
const FOLDERS: [&str; 6] = [
    "/.ssh",
    "/.aws",
    "/.gnupg",
    "/.kube",
    "/.azure",
    "/.config/gcloud",
];

/// Whether the word is a variable that names a file of credentials.
pub fn is_secret_variable(word: &str) -> bool {
    let name = word.strip_prefix('$').unwrap_or_default();
    matches!(
        name.trim_matches(['{', '}']),
        "GOOGLE_APPLICATION_CREDENTIALS" | "AWS_SHARED_CREDENTIALS_FILE" | "KUBECONFIG"
    )
}

/// Lower case and with `/`, since Windows and macOS open `.ENV` as `.env`.
fn spelled(path: &Path) -> String {
    let path = path.to_string_lossy().to_lowercase().replace('\\', "/");
    format!(
        "/{}",
        path.trim_start_matches('/')
            .trim_end_matches("::$data")
            .trim_end_matches(['/', ' '])
    )
}

/// Whether the whole purpose of this folder is to hold keys.
pub fn is_key_folder(path: &Path) -> bool {
    let path = spelled(path);
    FOLDERS.iter().any(|folder| path.ends_with(folder))
}

/// Whether the name marks a file as one to be copied and filled in.
pub fn is_template(name: &str) -> bool {
    name.split(['.', '-', '_', '/'])
        .any(|word| TEMPLATES.contains(&word))
}

/// The `[guard] secrets` entry that names this absolute path.
pub fn listed<'a>(project: &'a Project, path: &Path) -> Option<&'a Origin> {
    let settings = &project.config().guard;
    if settings.tables.iter().all(|table| table.secrets.is_empty()) {
        return None;
    }
    let relative = (path.strip_prefix(project.work_tree()).ok())
        .filter(|inside| !inside.starts_with(".claude"))
        .map(Path::to_owned)
        .or_else(|| project.relative(path));
    settings.secret(&relative?)
}

/// The folders in which the patterns of `[guard] secrets` start to match.
pub(crate) fn listed_folders(project: &Project) -> impl Iterator<Item = PathBuf> {
    let tables = project.config().guard.tables.iter();
    tables
        .flat_map(|table| table.secrets.patterns())
        .map(|pattern| {
            let fixed = pattern
                .split(['*', '?', '[', '{'])
                .next()
                .unwrap_or_default();
            let (folder, _) = fixed.rsplit_once('/').unwrap_or_default();
            project.work_tree().join(folder.trim_start_matches('/'))
        })
}

/// Whether a file of this project counts as a secret, by itself or by `[guard] secrets`.
pub fn is_guarded(project: &Project, path: &Path) -> bool {
    is_secret(path) || listed(project, path).is_some()
}

/// Whether the file holds a secret. It need not exist.
pub fn is_secret(file: &Path) -> bool {
    // Most files of a project are settled here, and a search may ask about thousands.
    if (file.extension()).is_some_and(|ending| SOURCE.iter().any(|it| ending == *it)) {
        return false;
    }
    let path = spelled(file);
    let (folder, name) = path.rsplit_once('/').unwrap_or_default();
    let has_word = |words: &[&str]| {
        name.split(['.', '-', '_'])
            .any(|word| words.contains(&word))
    };
    let (stem, ending) = name
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .unwrap_or((name, ""));
    let by_name = match ending {
        _ if SOURCE.contains(&ending) => false,
        _ if is_env_name(name) => !is_template(name),
        "pem" | "key" => match start_of(file) {
            Some(text) if text.contains("PRIVATE KEY") => true,
            Some(text) if text.contains("-----BEGIN ") => false,
            _ => {
                has_word(&["key", "private", "privkey"])
                    && ending == "pem"
                    && !has_word(&PUBLIC[..3])
                    || !has_word(&PUBLIC) && !is_template(name) && !folder.ends_with("/ssl/certs")
            }
        },
        "p12" | "pfx" | "p8" | "ppk" | "jks" | "keystore" => !name.contains("trust"),
        "kubeconfig" => !is_template(name),
        "asc" | "gpg" if has_word(&["private", "secret"]) => true,
        "yaml" | "yml" if folder.ends_with("/.kube") => true,
        "" if name.ends_with("_key") || name.ends_with("_rsa") || name.ends_with("-key") => {
            name.starts_with("id_")
                || name.starts_with("ssh_host_")
                || folder.ends_with("/.ssh")
                || start_of(file).is_some_and(|text| text.contains("PRIVATE KEY"))
        }
        _ if name == ".npmrc" => {
            start_of(file).is_some_and(|text| text.lines().any(holds_npm_token))
        }
        _ if folder.ends_with("/.ssh") => ![
            "config",
            "known_hosts",
            "authorized_keys",
            "allowed_signers",
            "rc",
        ]
        .iter()
        .any(|public| name.starts_with(public)),
        _ => {
            let is_account = [
                "service-account",
                "service_account",
                "serviceaccount",
                "client_secret",
                "-adminsdk",
                "-credentials",
                "sa-key",
                "gcp-key",
                "service-key",
            ];
            NAMES.contains(&name)
                || ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"]
                    .iter()
                    .any(|key| name.starts_with(key))
                || ending == "json"
                    && is_account.iter().any(|part| stem.contains(part))
                    && !is_template(name)
                || name == "environ" && is_process_folder(folder)
                || PATHS.iter().any(|end| path.ends_with(end))
                || INSIDE.iter().any(|part| path.contains(part)) && !is_template(name)
        }
    };
    // A virtual environment is often a folder named `.env`.
    by_name && !file.is_dir()
}

/// On Windows the path has been joined to a drive.
fn is_process_folder(folder: &str) -> bool {
    let without_drive = folder.split_once(':').map_or(folder, |(_, rest)| rest);
    without_drive.starts_with("/proc/")
}

/// Whether the file is named like one that sets environment variables.
pub fn is_env_file(file: &Path) -> bool {
    let path = spelled(file);
    let name = path.rsplit('/').next().unwrap_or_default();
    is_env_name(name) || matches!(name, ".envrc" | ".flaskenv" | ".dev.vars")
}

fn is_env_name(name: &str) -> bool {
    let goes_on_well = |rest: &str| rest.is_empty() || rest.starts_with(['.', '-', '_', '~', '*']);
    name.strip_prefix(".env").is_some_and(goes_on_well)
        || (name.strip_suffix(".env"))
            .is_some_and(|stem| !matches!(stem, "process" | "import.meta"))
}

fn holds_npm_token(line: &str) -> bool {
    (line.contains("_auth") || line.contains("_password")) && !line.contains("${")
}

/// The start of a regular file.
pub fn start_of(file: &Path) -> Option<String> {
    const LONGEST: u64 = 64 << 10;
    let bytes = crate::file::read_start(file, LONGEST).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
