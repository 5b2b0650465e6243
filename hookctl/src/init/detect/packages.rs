//! The project's packages: the folders that a language's tools are started in.

use std::collections::BTreeSet;

use hook_core::Globs;

use super::tree::{Tree, follow, is_within, lists, split, texts, upwards};

/// Folders whose packages show or serve the product, and are not the product.
const BESIDE_THE_PRODUCT: &str = "example examples sample samples demo demos doc docs website site www \
    bench benches benchmark benchmarks perf fuzz e2e test tests integration integrations \
    template templates playground playgrounds sandbox scripts tools hack ci \
    contrib packaging xtask tool script testing fixture e2etests";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Rust,
    Go,
    Python,
    Ruby,
    Jvm,
    Dotnet,
    Php,
    Elixir,
    Swift,
    Dart,
    Node,
    /// Any other. Its checks are known only by the names of its tasks.
    Other,
}

/// Each language's name, its manifests, and the extensions of what its linters read.
#[rustfmt::skip]
const LANGUAGES: [(Language, &str, &str, &str); 11] = [
    (Language::Rust, "rust", "Cargo.toml", "rs,toml,lock"),
    (Language::Go, "go", "go.mod", "go,mod"),
    (Language::Python, "python", "pyproject.toml setup.py setup.cfg pytest.ini tox.ini Pipfile requirements.txt manage.py", "py,pyi,toml,cfg,ini"),
    (Language::Ruby, "ruby", "Gemfile", "rb,rake,gemspec,ru,erb,haml,slim"),
    (Language::Jvm, "jvm", "pom.xml settings.gradle settings.gradle.kts build.gradle build.gradle.kts", "java,kt,kts,groovy,scala,gradle,xml"),
    (Language::Dotnet, "dotnet", "*.sln *.slnx *.csproj *.fsproj *.vbproj", "cs,fs,vb,razor,csproj,fsproj,props,targets"),
    (Language::Php, "php", "composer.json", "php,neon"),
    (Language::Elixir, "elixir", "mix.exs", "ex,exs,heex"),
    (Language::Swift, "swift", "Package.swift", "swift"),
    (Language::Dart, "dart", "pubspec.yaml", "dart,yaml"),
    (Language::Node, "js", "package.json deno.json deno.jsonc", "js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro,css,scss,json,jsonc"),
];

const NOT_CODE: &str = "toml lock mod cfg ini xml yaml json jsonc css scss props targets";

impl Language {
    fn row(self) -> Option<&'static (Self, &'static str, &'static str, &'static str)> {
        LANGUAGES.iter().find(|row| row.0 == self)
    }

    pub fn name(self) -> &'static str {
        self.row().map_or("other", |row| row.1)
    }

    /// A glob for the names of the files that its linters and type checkers read.
    pub fn sources(self) -> Option<String> {
        self.row().map(|row| format!("*.{{{}}}", row.3))
    }

    /// The language of a file of code, as against one of settings or data.
    pub fn of_code(path: &str) -> Option<Self> {
        let extension = path.rsplit_once('.')?.1;
        let is_it = |row: &&(_, _, _, &str)| row.3.split(',').any(|it| it == extension);
        let row = LANGUAGES.iter().find(is_it);
        row.filter(|_| !lists(NOT_CODE, extension)).map(|row| row.0)
    }

    fn of_manifest(name: &str) -> Option<Self> {
        let is_it = |manifest: &str| match manifest.strip_prefix('*') {
            Some(extension) => name.ends_with(extension),
            None => name == manifest,
        };
        let row = LANGUAGES.iter().find(|row| row.2.split(' ').any(is_it));
        row.map(|row| row.0)
    }
}

#[derive(Debug)]
pub struct Package {
    pub language: Language,
    pub dir: String,
    /// The folder of the workspace that it is a member of. That workspace's commands cover it.
    pub workspace: Option<String>,
    /// Whether it is an example, a benchmark or the like.
    pub is_beside: bool,
}

/// The shallowest first.
pub struct Packages(Vec<Package>);

impl Packages {
    pub fn find(tree: &Tree) -> Self {
        let manifest = |path| {
            let (dir, name) = split(path);
            Some((upwards(dir).count(), dir, Language::of_manifest(name)?))
        };
        let found: BTreeSet<_> = tree.files().filter_map(manifest).collect();
        let mut workspaces: Vec<(&str, Language, Globs)> = Vec::new();
        let mut packages = Vec::new();
        for (_, dir, language) in found {
            // Without requirements of its own, a folder with a `manage.py` or a tool's settings
            // belongs to the project around it.
            let is_around = |it: &Package| it.language == language && is_within(dir, &it.dir);
            let own = "pyproject.toml setup.py Pipfile requirements.txt";
            if language == Language::Python
                && tree.first_of(dir, own).is_none()
                && packages.iter().any(is_around)
            {
                continue;
            }
            let members = members(tree, dir, language);
            let holds_it = |(outer, theirs, members): &&(&str, Language, Globs)| {
                let path = dir.strip_prefix(outer).unwrap_or_default();
                *theirs == language
                    && is_within(dir, outer)
                    && members.is_match(path.trim_start_matches('/'))
            };
            let is_beside = |part: &str| {
                let part = part.to_lowercase();
                let last_word = part.rsplit(['-', '_']).next().unwrap_or_default();
                lists(BESIDE_THE_PRODUCT, last_word)
                    || part.starts_with(['.', '_'])
                    || part.starts_with("template-")
                    || part.starts_with("example-")
            };
            // Nx finds its projects by itself.
            let of_nx = upwards(dir).skip(1).find(|outer| {
                language == Language::Node
                    && tree.has(dir, "project.json")
                    && tree.has(outer, "nx.json")
            });
            let workspace = workspaces.iter().find(holds_it).map(|it| it.0).or(of_nx);
            packages.push(Package {
                language,
                dir: dir.to_owned(),
                workspace: workspace.map(String::from),
                is_beside: dir.split('/').any(is_beside),
            });
            workspaces.extend(members.map(|members| (dir, language, members)));
        }
        // A project that has nothing else keeps its product in such a folder.
        if packages.iter().all(|package| package.is_beside) {
            packages.iter_mut().for_each(|it| it.is_beside = false);
        }
        for language in [Language::Python, Language::Other] {
            let has_none = !packages.iter().any(|it| it.language == language);
            let has_code = language == Language::Other
                || (packages.is_empty() && tree.files().any(|path| path.ends_with(".py")));
            if has_none && has_code {
                packages.push(Package {
                    language,
                    dir: String::new(),
                    workspace: None,
                    is_beside: false,
                });
            }
        }
        Self(packages)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Package> {
        self.0.iter()
    }

    /// The members of the JavaScript workspace that `dir` lies in.
    pub fn node_members(&self, dir: &str) -> impl Iterator<Item = &Package> {
        self.iter().filter(move |package| {
            let workspace = package.workspace.as_deref();
            package.language == Language::Node && workspace.is_some_and(|it| is_within(dir, it))
        })
    }

    /// The package that a tool of this language works on when it starts in `dir`: the nearest one
    /// above, or else the first below.
    pub fn at(&self, dir: &str, language: Language) -> Option<&Package> {
        let own = || self.iter().filter(|it| it.language == language);
        let above = own().filter(|it| is_within(dir, &it.dir)).last();
        above.or_else(|| own().find(|it| is_within(&it.dir, dir) && !it.is_beside))
    }

    /// The language of a task in `dir` that starts no known tool.
    pub fn language_in(&self, dir: &str) -> Language {
        let here = self.iter().find(|package| package.dir == dir);
        here.map_or(Language::Other, |package| package.language)
    }
}

/// The folders that a workspace's root counts as its members. `None` if `dir` is no such root.
fn members(tree: &Tree, dir: &str, language: Language) -> Option<Globs> {
    let lists = match language {
        Language::Node => {
            let listed = tree.data(dir, "package.json")["workspaces"].take();
            let pnpm = tree.data(dir, "pnpm-workspace.yaml")["packages"].take();
            let lerna = tree.data(dir, "lerna.json")["packages"].take();
            vec![listed["packages"].clone(), listed, pnpm, lerna]
        }
        // `go test ./...` stops at the edge of a module.
        Language::Go => return None,
        // A path dependency is a member without being listed.
        Language::Rust if tree.data(dir, "Cargo.toml")["workspace"].is_null() => return None,
        Language::Python => {
            let mut manifest = tree.data(dir, "pyproject.toml");
            vec![manifest.pointer_mut("/tool/uv/workspace/members")?.take()]
        }
        _ => return Globs::new(["*"]).ok(),
    };
    let anchored = |pattern: &str| {
        let (sign, pattern) = pattern
            .strip_prefix('!')
            .map_or(("", pattern), |it| ("!", it));
        let pattern = follow("", pattern).filter(|it| !it.is_empty())?;
        Some(format!("{sign}/{pattern}"))
    };
    let globs = Globs::new(lists.iter().flat_map(texts).filter_map(anchored)).ok()?;
    (!globs.is_empty()).then_some(globs)
}
