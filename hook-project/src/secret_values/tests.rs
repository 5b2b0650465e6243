use super::*;
use crate::testing::Scratch;

/// The made-up secrets are put together here, so that no scanner takes this file for a leak.
fn filled(text: &str) -> String {
    text.replace("MIXED", &"aB1cD9eF".repeat(5))
        .replace("HEX", &"0a1f7c3e".repeat(4))
        .replace("UPPER", &"Q7ZK".repeat(4))
}

fn masked(secrets: &Secrets, text: &str) -> String {
    let text = filled(text);
    hide(&text, &secrets.find(&text))
}

fn of_file(name: &str, text: &str) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.add_file(name, &filled(text));
    secrets
}

#[test]
fn a_secret_is_read_from_each_kind_of_file() {
    for (name, text, value) in [
        (
            ".env",
            "\u{feff}API_KEY=hunter22\r\nPORT=3000\r\n",
            "hunter22",
        ),
        (".env", "export DB_PASS='a b#c$1' # old", "a b#c$1"),
        (".env", "JWT_SECRET = s3cr3t!x # mine", "s3cr3t!x"),
        (".env", "# STRIPE=HEX", "HEX"),
        (
            ".env",
            "SECRET=correct-horse-battery",
            "correct-horse-battery",
        ),
        (
            ".env",
            "DATABASE_URL=postgres://app:p4ss@w0rd@db/shop",
            "p4ss@w0rd",
        ),
        (".env", "HOOK=https://example.com/in/HEX", "HEX"),
        (".env", "KEY=\"-----BEGIN-----\\nMIXED\\n\"", "MIXED"),
        (".env", "APP_KEY=base64:MIXED==", "base64:MIXED=="),
        (
            "credentials",
            "[default]\naws_secret_access_key = ab/cd+12",
            "ab/cd+12",
        ),
        (".npmrc", "//example.com/:_authToken=hunter22", "hunter22"),
        (".netrc", "machine a login jo password hunter22", "hunter22"),
        (".pgpass", "db:5432:shop:jo:hunter22", "hunter22"),
        (
            ".git-credentials",
            "https://jo:hunter22@example.com",
            "hunter22",
        ),
        (
            "config.json",
            r#"{"auths":{"a":{"auth":"MIXED"}}}"#,
            "MIXED",
        ),
        ("prod.yml", "db:\n  password: \"hunter22\"", "hunter22"),
        ("master.key", "HEX\n", "HEX"),
    ] {
        let shown = masked(&of_file(name, text), &format!("got {value}, sorry"));
        let mask = masks_in(&shown)
            .next()
            .unwrap_or_else(|| panic!("{text}: {shown}"));
        assert_eq!(shown, format!("got {mask}, sorry"), "{text}");
        assert!(mask.ends_with(&format!(" in {name}]")), "{mask}");
    }
}

#[test]
fn settings_are_no_secrets() {
    let text = "PORT=3000\nNODE_ENV=development\nMODEL=claude-3-5-sonnet-20241022\nAWS_REGION=us-east-1\n\
        DB_PASSWORD=postgres\nAPI_KEY=your-key-here\nTOKEN=${OTHER}\nSECRET=\nTOKEN_TTL=3600000\n\
        TOKEN_FILE=/run/token\nAUTH_URL=https://auth.example.com/v2/token\nNEXT_PUBLIC_KEY=HEX\n\
        DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop_dev\nEMAIL=jo@example.com\n\
        GOOGLE_APPLICATION_CREDENTIALS=./keys/a.json\n# Copy this file and fill it in.\nuse flake";
    assert_eq!(Vec::from_iter(of_file(".env", text).values()), [""; 0]);
}

#[test]
fn a_secret_that_is_a_word_is_hidden_only_where_it_is_given_as_one() {
    let secrets = of_file(".env", "DB_PASSWORD=swordfish");
    assert_eq!(
        masked(
            &secrets,
            "a swordfish, DB_PASSWORD: 'swordfish', db://jo:swordfish@h"
        ),
        "a swordfish, DB_PASSWORD: '[masked: DB_PASSWORD in .env]', db://jo:[masked: DB_PASSWORD in .env]@h"
    );
}

#[test]
fn a_variable_counts_by_its_name_or_by_its_url() {
    let variables = [
        ("SHOP_TOKEN", "hunter22"),
        ("COMMIT", "HEX"),
        ("PWD", "/a1/b2"),
        ("MAX_TOKENS", "128000"),
        ("PROXY", "http://jo:pr0xy-pw@h"),
    ];
    let environment = (variables.iter()).fold(Environment::new("/h"), |all, (name, value)| {
        all.with_variable(*name, filled(value))
    });
    assert_eq!(
        masked(
            &Secrets::of_variables(&environment),
            "hunter22 HEX /a1/b2 128000 pr0xy-pw hunter223"
        ),
        filled("[masked: SHOP_TOKEN] HEX /a1/b2 128000 [masked: PROXY] hunter223")
    );
}

#[test]
fn a_known_shape_is_named_and_a_look_alike_stays() {
    let none = Secrets::default();
    for (text, expected) in [
        ("use ghp_MIXED.", "use [masked: GitHub token]."),
        (r#""a\nsk-ant-api03-MIXED""#, r#""a\n[masked: API key]""#),
        ("id AKIAUPPER", "id [masked: AWS key]"),
        ("eyJMIXED.eyJMIXED.MIXED", "[masked: JSON Web Token]"),
        (
            "SHOP_TOKEN=HEX\nA=HEX",
            "SHOP_TOKEN=[masked: SHOP_TOKEN]\nA=HEX",
        ),
        (
            "https://jo:HEX@h/",
            "https://jo:[masked: password in a URL]@h/",
        ),
        (
            "-----BEGIN PRIVATE KEY-----\nk:2:MIXED\nk:3:aB1=\n-----END PRIVATE KEY-----\nMIXED",
            "-----BEGIN PRIVATE KEY-----\nk:2:[masked: private key]\nk:3:[masked: private key]\n-----END PRIVATE KEY-----\nMIXED",
        ),
    ] {
        assert_eq!(masked(&none, text), filled(expected));
    }
    for text in [
        "commit HEX, integrity sha512-MIXED, data eyJMIXED",
        "npm_config_user_agent_for_the_registry sk-learn-model-version-2024 hf_hub_download_with_a_retry_v2",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx AKIAIOSFODNN7EXAMPLE TOKEN=$OTHER postgres://user:password@db",
        "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") { größe=1 }",
    ] {
        assert_eq!(masked(&none, text), filled(text));
    }
}

#[test]
fn a_quick_search_finds_the_usual_files_and_a_wide_one_the_rest() {
    let scratch = Scratch::with_config("guard.secrets = ['deploy/prod/*.yml']");
    let files = [
        ".env.production",
        "api/.env",
        "apps/web/.env.local",
        "deploy/prod/a.yml",
        "../home/.aws/credentials",
        "a/b/c/.env",
        ".env.example",
    ];
    for (at, file) in files.iter().enumerate() {
        scratch.write(file, format!("TOKEN=hunter2{at}"));
    }
    let found = |search| {
        let secrets = Secrets::of_project(&scratch.project(), &[], search);
        let numbers: BTreeSet<_> = secrets
            .values()
            .map(|value| value[7..].to_owned())
            .collect();
        String::from_iter(numbers)
    };
    assert_eq!(
        (&*found(Search::Quick), &*found(Search::Wide)),
        ("01234", "012345")
    );
}

#[test]
fn only_what_a_commit_holds_is_committed() {
    let scratch = Scratch::new();
    scratch.write("a", "key = hunter22;");
    assert!(committed(scratch.root(), ["hunter22"]).is_empty());
    scratch.commit();
    scratch.write("a", "hunter23");
    assert_eq!(
        committed(scratch.root(), ["hunter22", "hunter23", "h.*2"]),
        ["hunter22"].into()
    );
}

#[test]
fn a_random_value_is_found_after_a_secret_name_in_any_notation() {
    let value = ["9fK2mQ7xL4pW8z", "R1vB6nT3hY5cJ0"].concat();
    for (text, label) in [
        ("  SHOP_TOKEN: {}", Some("SHOP_TOKEN")),
        ("const apiKey = '{}';", Some("apiKey")),
        (r#"{"access_token": "{}"}"#, Some("access_token")),
        ("> Authorization: Bearer {}", Some("Authorization")),
        (r#"{"nextPageToken": "{}"}"#, None),
        ("id: {}", None),
        ("token = makeTokenForUser2(a)", None),
    ] {
        let found = Secrets::default().find(&text.replace("{}", &value));
        assert_eq!(found.first().map(|it| &*it.label), label, "{text}");
    }
}
