use super::*;

#[test]
fn every_shape_compiles() {
    for shape in shapes::SHAPES {
        regex_lite::Regex::new(shape.pattern).unwrap();
    }
}

/// Each line is masked just between its `«` and `»`. The made-up secrets are put together here, so
/// that no scanner takes this file for a leak.
#[test]
fn secrets_are_hidden() {
    let lines = r#"
        use «ghp_MIXED» for it
        use «sk-ant-api03-MIXED».
        use «shpat_HEX»
        use «lin_api_MIXED», or «MIXED/MIXED»
        a\«nghp_MIXED»
        id «AKIAQ7Q7Q7Q7Q7Q7Q7Q7»
        «eyJMIXED.MIXED.MIXED»
        psql postgres://app:«p@ss»@db/shop
        psql postgres://app:«ab/cd»@db/shop
        git clone https://«HEX»@example.com/a
        curl https://example.com/?key=«HEX»
        curl -H 'Authorization: Bearer «abcdefgh»' x
        curl -u jo:«hunter» x
        mysql -u root -p«hunter» shop
        CREATE USER jo IDENTIFIED BY «'hunter'»;
        AWS_SECRET_ACCESS_KEY=«abc/def» aws s3 ls
        PGPASSWORD=«hunter» psql
        export GH_PAT=«HEX»
        TOKEN=«HEXHEXHEXHEXHEXHEXHEXHEXHEX» make
        deploy --token «abc» --pass «hunter» now
        {"apiKey": «"a b"», "token" : «"abc"»}
        {\"password\":«\"hunter\"»}
        'password' => «'hunter'»,
        password := «"hunter"»
        const apiKey: string = «"abc"»;
        <password>«hunter»</password>
        password: «swordfish»
        DB_PASS: «swordfish»
        SECRET_KEY_BASE: «HEX»
        api_key: «abcdefghijklmnop»
        **Password:** «swordfish»
        pw: «hunter22» or pass: «hunter23»
        my password is «hunter2», keep it
        my password is «swordfish».
        the password is «`two words`» now
        the password for prod-db is «hunter22»
        the password is now «hunter22»
        use «hunter22» as the password
        my key is «HEX»
        the API key «abc123def» works
        the token is this: «x7Hq2p»
    "#;
    let broken = [
        "key:\n«-----BEGIN RSA PRIVATE KEY-----\nMIIE\ncut off»",
        "Password:\r\n«hunter22»\r\n",
    ];
    for line in lines.lines().chain(broken) {
        let line = line.replace("MIXED", &"aB1cD".repeat(7));
        let line = line.replace("HEX", &"0a1f".repeat(8));
        let parts = || line.split(['«', '»']);
        let expected = Vec::from_iter(parts().step_by(2)).join(MASK);
        assert_eq!(mask(&String::from_iter(parts())), expected);
        assert_eq!(mask(&expected), expected);
    }
}

#[test]
fn sparing_masking_keeps_code_and_test_output_but_no_secret() {
    for text in [
        "expected token = 5, got token = 6",
        "AssertionError: password: expected 'abc' to equal 'abd'",
        "const apiKey = config.get(\"apiKey\");",
        "at parseToken (src/token.ts:10:5)",
        "Authorization: undefined",
        "expected id aB1cDaB1cDaB1cDaB1cDaB1cDaB1cD",
        "set MAX_TOKEN=4096 and primary_key=True",
    ] {
        assert_eq!(mask_sparingly(text), text);
    }
    for (before, secret, after) in [
        ("", &*format!("ghp_{}", "Ab".repeat(18)), ""),
        ("postgres://app:", "swordfish", "@db/shop"),
        ("DB_PASSWORD=", "swordfish", ""),
        ("{\"apiKey\": ", "\"x7Hq2pL9\"", "}"),
        ("my password is ", "hunter2", ", keep it"),
    ] {
        assert_eq!(
            mask_sparingly(&format!("{before}{secret}{after}")),
            format!("{before}{MASK}{after}")
        );
    }
}

#[test]
fn ordinary_text_stays() {
    let lines = r#"
        the token is missing, so reset the password first
        the password is wrong, and the password is stored in the vault
        never log the secret: redact it
        Never pass the token to `console.log`.
        Read the token from GITHUB_TOKEN, and name the secret DATABASE_URL_2
        check the token src/auth/refresh2.rs
        the token count is 128000, so set max_tokens=4096
        all tests pass: 120/120, so always pass --depth=1
        --- PASS: TestPasswordReset2 (0.01s)
        PasswordError: must have 8 characters
        bypass=true sort_key=name key={item.id}
        GITHUB_TOKEN=$TOKEN gh pr list
        docker login --password-stdin -u jo
        git push https://example.com:8443/a@b
        git reset --hard 3a0114a9d1c0b8e7f6a5d4c3b2a19080706050403
        rm -r /Users/Jo/0b5c1d2e-3f4a-4b5c-8d6e-7f8a9b0c1d2e/src/UI/Button2/API/MyView
        rename AbstractSingletonProxyFactoryBean2Impl in src/UI/Button2/API/MyView/TabBar
        examples = { pass = ["npm ci"] }
        mkdir -p task-management-service
        if token == other { Token::Identifier2 }
        pub token: TokenKindOfParser,
        größe: 密码 token é
    "#;
    for line in lines.lines() {
        assert_eq!(mask(line), line);
    }
}
