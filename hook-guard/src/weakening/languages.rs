//! How each language writes tests, assertions, skips and suppressions.
//!
//! A list of patterns has one on each line, in the notation of [`Patterns`](super::source::Patterns).

use super::{file_name, lists};

pub(super) struct Language {
    extensions: &'static str,
    pub(super) syntax: Syntax,
    /// The names of the files in which the runner looks for tests. If this is empty, any may have some.
    pub(super) test_files: &'static str,
    /// The start of a test, up to its name.
    pub(super) tests: &'static str,
    /// The start of a table of cases, up to the bracket that opens it.
    pub(super) tables: &'static str,
    /// The start of a case that stands alone.
    pub(super) rows: &'static str,
    pub(super) assertions: &'static str,
    pub(super) skips: &'static str,
    /// Skips that are in order in a new test, because they depend on something.
    pub(super) conditional_skips: &'static str,
    pub(super) focuses: &'static str,
    /// Suppressions that are written as code.
    pub(super) suppressions: &'static str,
    /// How a comment that is a suppression begins, in lower case and with `_` for a space.
    pub(super) suppressing_comments: &'static str,
    /// Code that makes a linter stricter, or brings in a file of tests.
    pub(super) demands: &'static str,
}

/// What decides where comments and strings begin and end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Python,
    Ruby,
    JavaScript,
    Rust,
    /// Go, C#, Java and Kotlin.
    Braces,
}

pub(super) fn of(path: &str) -> Option<&'static Language> {
    let (_, extension) = file_name(path).rsplit_once('.')?;
    let all = [&PYTHON, &JAVASCRIPT, &RUST, &GO, &CSHARP, &JVM, &RUBY];
    all.into_iter()
        .find(|language| lists(language.extensions, extension))
}

static PYTHON: Language = Language {
    extensions: "py pyi",
    syntax: Syntax::Python,
    test_files: "test*.py *_test.py *_tests.py",
    tests: "def test*",
    tables: "parametrize ( .. , [|(
        parameterized . expand ( [
        ^ for _ in [
        ^ for _ , _ in [
        ^ for _ , _ , _ in [",
    rows: "",
    assertions: "^ assert
        assert*|_assert* (
        pytest . raises|warns|fail|deprecated_call
        self . fail (
        raise AssertionError
        ^ check_*|_check_*|verify_*|_verify_* (",
    skips: "mark . skip|xfail
        pytest . skip|xfail (
        unittest . skip|expectedFailure
        @ skip|expectedFailure
        skipTest|SkipTest (
        raise .. SkipTest
        __test__ = False
        ^ if False|0 :|and
        . exitstatus = 0
        def pytest_ignore_collect
        . pytest_deselected (",
    conditional_skips: "skipif|skipIf|skipUnless|importorskip (
        mark . xfail ( _ .|(
        ^ sys|os . exit|_exit ( 0 )
        @ pytest . fixture def test*",
    focuses: "mark . only|focus",
    suppressions: "@ no_type_check
        @ typing . no_type_check",
    suppressing_comments: "noqa nosec nosemgrep nosonar type:ignore ruff:noqa ruff:disable ruff:ignore \
        flake8:noqa pylint:disable pylint:skip-file pyright:ignore pyright:basic pyright:report \
        mypy:ignore-errors mypy:disable-error-code mypy:allow ty:ignore pyrefly:ignore pyre-ignore \
        pyre-fixme isort:skip pytype:disable pytype:skip-file",
    demands: "",
};

static JAVASCRIPT: Language = Language {
    extensions: "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    syntax: Syntax::JavaScript,
    test_files: "",
    tests: "! it|test|specify|xit|xtest|fit ( \"
        ! it|test|xit|xtest|fit . skip|only|todo|fixme|fail|fails|failing|concurrent|serial|sequential ( \"
        ! it|test|xit|xtest|fit . each|for|skipIf|runIf|skip|only|concurrent .. ( \" ,
        Deno . test ( \"
        Deno . test ( { name : \"
        t . test|step ( \"",
    tables: ". each|for ( [
        ^ for ( const .. of [",
    rows: "",
    assertions: "! expect|expectTypeOf|assert* (|<
        ! expect . soft|poll|assertions|hasAssertions|fail|unreachable
        assert|should . * (
        . should .|(
        . expect (
        ! t . is|not|true|false|truthy|falsy|ok|notOk|fail|like|same|match|regex|snapshot|throws*|notThrows*|equal*|*Equal (",
    skips: "! it|test|describe|suite|context|specify . skip|todo|fixme|fail|fails|failing|ignore
        ! this|t|ctx . skip|todo
        . describe|concurrent|serial . skip|fixme
        ! xit|xtest|xdescribe|xcontext|xspecify (|.
        \" , { skip|todo|ignore : true|\"
        ! it|test|describe ( \" , { .. skip|todo : true|\"
        Deno . test ( { .. ignore : true
        ^ pending (
        ^ if ( false )|&
        ^ if ( true ) return
        ^ if ( true ) { return",
    conditional_skips: "! it|test|describe . skipIf|runIf
        test . skip|fixme ( _|!|(
        ?|: it|test|describe . skip
        ^ process . exit ( 0 )",
    focuses: "! it|test|describe|suite|context|specify . only
        . describe|concurrent|serial . only
        ! fit|fdescribe ( \"
        ! fit|fdescribe . each
        \" , { only : true",
    suppressions: "",
    suppressing_comments: "eslint-disable eslint_ oxlint-disable tslint:disable biome-ignore deno-lint-ignore \
        @ts-ignore @ts-expect-error @ts-nocheck $flowfixme $flowignore svelte-ignore nosemgrep nosonar",
    demands: "",
};

static RUST: Language = Language {
    extensions: "rs",
    syntax: Syntax::Rust,
    test_files: "",
    tests: "# [ test|rstest|test_case|quickcheck|*_test .. ] .. fn _
        # [ _ : : test .. ] .. fn _",
    tables: "^ for .. in [
        ^ for .. in & [",
    rows: "# [ case|test_case (|:",
    assertions: "assert*|prop_assert*|debug_assert*|panic !
        assert_* (
        . assert*|unwrap_err|expect_err (",
    skips: "# [ ignore
        # [ cfg ( any ( ) )
        # [ cfg ( false|FALSE )
        # [ cfg ( all ( test , any|false
        ^ if false {|&",
    conditional_skips: "# [ cfg_attr ( .. , ignore
        # [ test ] # [ cfg (
        # [ cfg ( .. ) ] # [ test ]
        # [ should_panic
        # [ cfg ( feature|not .. ) ] mod tests|test {
        # ! [ cfg (
        # [ cfg ( all ( test ,",
    focuses: "",
    suppressions: "# [ allow|expect (
        # ! [ allow|expect (
        [ cfg_attr ( .. , allow|expect (",
    suppressing_comments: "nosemgrep",
    demands: "# ! [ deny|forbid|warn (
        mod tests|test ;
        # [ cfg ( test ) ] .. mod _ ;",
};

static GO: Language = Language {
    extensions: "go",
    syntax: Syntax::Braces,
    test_files: "*_test.go",
    tests: "func Test*|Fuzz*|Example* (
        func ( .. ) Test* (
        t|s|suite . Run ( \"
        ! It|FIt|XIt|PIt|Entry ( \"",
    tables: "] struct { .. } {
        : = [ ] test*|Test*|*Case|*Test|tc {",
    rows: "",
    assertions: "! t|tb|tt . Error*|Fatal*|Fail* (
        ! assert|require|is|qt . * (
        ! s|suite . Equal*|NotEqual|True|False|Nil|NotNil|NoError|Error*|Len|Contains|Empty|Require|Assert (
        assert*|Expect|Eventually (",
    skips: "t|tb|tt|) . Skip|Skipf|SkipNow (
        ! XIt|PIt|XDescribe|PDescribe|XContext|PContext|Skip (
        ^ if false {|&",
    conditional_skips: "^ os . Exit ( 0 )",
    focuses: "! FIt|FDescribe|FContext|FWhen|FEntry (",
    suppressions: "",
    suppressing_comments: "nolint lint:ignore lint:file-ignore nosec gosec:disable revive:disable nosemgrep",
    demands: "",
};

static CSHARP: Language = Language {
    extensions: "cs",
    syntax: Syntax::Braces,
    test_files: "",
    tests: "^ [ *Fact|*Theory|Test|TestCase|TestCaseSource|*TestMethod .. ] .. _ (|<",
    tables: "",
    rows: "^ [ InlineData|TestCase|DataRow|Arguments (",
    assertions: "*Assert . * (|<
        . Should*|Verify*|Received|DidNotReceive|MustHaveHappened* (|<
        ! Assert* (",
    skips: "(|, Skip|Ignore = \"|_
        [|, Ignore|Explicit|Skip (|]
        Assert . Ignore|Inconclusive|Skip|Pass (
        # if false
        ^ if ( false )|&
        ^ if ( true ) return
        ^ if ( true ) { return",
    conditional_skips: "Skip . If|IfNot (
        Assert . SkipWhen|SkipUnless (
        Assume . That (",
    focuses: "",
    suppressions: "# pragma warning disable
        # nullable disable
        SuppressMessage|UnconditionalSuppressMessage (",
    suppressing_comments: "resharper_disable nosonar nosemgrep",
    demands: "",
};

/// Java and Kotlin share their test libraries, and tests move from one to the other.
static JVM: Language = Language {
    extensions: "java kt",
    syntax: Syntax::Braces,
    test_files: "",
    tests: "@ Test|ParameterizedTest|RepeatedTest|TestFactory .. _|\" (
        @ [ Test .. ] .. fun _|\"
        public void test* ( )
        ^ test|it|should|xtest|xit|xshould ( \"
        ^ \" {",
    tables: "@ CsvSource ( {
        @ ValueSource|CsvSource ( _ = {|[",
    rows: "",
    assertions: "assert*|verify*|coVerify*|fail|expectThat|expectThrows (|<|{
        should* (|<|{
        shouldBe*|shouldNot*|shouldHave*|shouldContain*|shouldEqual*|shouldMatch*|shouldStart*|shouldEnd*
        . andExpect (
        ^ assert",
    skips: "@ Disabled|Ignore|Ignored
        @ [ .. Disabled|Ignore
        @ org . junit .. Disabled|Ignore
        @ Test ( .. enabled = false
        config ( enabled = false
        ^ xtest|xit|xshould|xdescribe|xcontext (
        assumeTrue ( false
        assumeFalse ( true
        Assumptions . abort (
        @ Test private
        ^ if ( false )|&
        ^ if ( true ) return
        ^ if ( true ) { return",
    conditional_skips: "@ Disabled*|EnabledOn*|EnabledIf*|EnabledFor*
        @ org . junit .. DisabledOn*|DisabledIf*|EnabledOn*|EnabledIf*
        @ Test ( expected = AssertionError
        assume* (",
    focuses: "",
    suppressions: "@ SuppressWarnings|Suppress|SuppressLint|SuppressFBWarnings (
        @ file : Suppress (",
    suppressing_comments: "checkstyle:off checkstyle.off suppress_checkstyle nopmd nosonar noinspection \
        ktlint-disable nosemgrep",
    demands: "",
};

static RUBY: Language = Language {
    extensions: "rb rake",
    syntax: Syntax::Ruby,
    test_files: "*_spec.rb *_test.rb test_*.rb spec_*.rb",
    tests: "def test_*
        ^ it|specify|scenario|example|test|xit|fit|xspecify|xscenario|it_behaves_like|include_examples \"
        ^ it|specify|scenario|example|test|xit|fit ( \"
        ^ it|specify|xit|fit {|do",
    tables: "",
    rows: "",
    assertions: "! assert*|refute*|flunk|is_expected|should|should_not
        ! expect (|{|do
        . should|should_not|must_*|wont_*",
    skips: "^ xit|xspecify|xscenario|xexample|xdescribe|xcontext|xfeature
        RSpec . xdescribe
        . filter_run_excluding
        ^ skip|pending|omit \"|(|if|unless|}|$
        ^ it|specify|scenario|describe|context|RSpec .. , skip|pending :
        ^ it|specify|scenario|describe|context|RSpec .. , : skip|pending
        ^ it|specify|scenario|describe|context|RSpec .. , if : false
        ^ if false",
    conditional_skips: "",
    focuses: "^ fit|fspecify|fscenario|fdescribe|fcontext \"|(|{|_
        ^ focus $|def|\"
        ^ it|specify|scenario|describe|context|RSpec .. , focus :
        ^ it|specify|scenario|describe|context|RSpec .. , : focus",
    suppressions: "",
    suppressing_comments: "rubocop:disable rubocop:todo standard:disable steep:ignore typed:ignore \
        typed:false :reek: nosemgrep",
    demands: "",
};
