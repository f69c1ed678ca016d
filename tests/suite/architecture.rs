//! Imports go one way: between the modules of `src/lib.rs`, and between any two files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::Visit;
use syn::{Item, UseTree};

/// The path of a module from the crate's root, or of something in one.
type Name = Vec<String>;

/// What one file names of the crate's other files.
#[derive(Default)]
struct File {
    children: Vec<String>,
    /// What its `pub use` lines pass on. They are imports only if it uses them too.
    passed_on: Vec<Name>,
    paths: Vec<Name>,
    /// How often a closure that ignores its argument stands for an `if`.
    hidden_branches: usize,
}

impl Visit<'_> for File {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(inner) if inner.ident == "tests" => {}
            Item::Mod(inner) if inner.content.is_none() => {
                self.children.push(inner.ident.to_string());
            }
            Item::Use(import) if matches!(import.vis, syn::Visibility::Inherited) => {
                add_leaves(&import.tree, Vec::new(), &mut self.paths);
            }
            Item::Use(export) => add_leaves(&export.tree, Vec::new(), &mut self.passed_on),
            _ => syn::visit::visit_item(self, item),
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let selects = ["filter", "take_while", "skip_while", "take_if", "is_some_and"];
        if let Some(syn::Expr::Closure(test)) = call.args.first()
            && selects.iter().any(|name| call.method == name)
            && matches!(test.inputs.first(), Some(syn::Pat::Wild(_)))
        {
            self.hidden_branches += 1;
        }
        syn::visit::visit_expr_method_call(self, call);
    }
}

fn add_leaves(tree: &UseTree, mut start: Name, leaves: &mut Vec<Name>) {
    let last = match tree {
        UseTree::Path(path) => {
            start.push(path.ident.to_string());
            return add_leaves(&path.tree, start, leaves);
        }
        UseTree::Group(group) => {
            for item in &group.items {
                add_leaves(item, start.clone(), leaves);
            }
            return;
        }
        UseTree::Name(name) => name.ident.to_string(),
        UseTree::Rename(rename) => rename.ident.to_string(),
        UseTree::Glob(_) => "*".to_owned(),
    };
    if last != "self" {
        start.push(last);
    }
    leaves.push(start);
}

struct Crate(BTreeMap<Name, File>);

impl Crate {
    fn read() -> Crate {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut files = BTreeMap::new();
        let mut pending = vec![Name::new()];
        while let Some(module) = pending.pop() {
            let place = src.join(module.join("/"));
            let choices = [place.join("lib.rs"), place.join("mod.rs"), place.with_extension("rs")];
            let text = choices.iter().find_map(|it| std::fs::read_to_string(it).ok()).unwrap();
            let mut file = File::default();
            file.visit_file(&syn::parse_file(&text).unwrap());
            for child in &file.children {
                pending.push([&module[..], std::slice::from_ref(child)].concat());
            }
            files.insert(module, file);
        }
        Crate(files)
    }

    /// The file that defines what `path` names in the file `from`. `None` for another crate's.
    fn definer(&self, from: &Name, path: &[String]) -> Option<Name> {
        let first = &path[0];
        if !["crate", "super"].contains(&&first[..]) && !self.0[from].children.contains(first) {
            return None;
        }
        let mut module = from.clone();
        for segment in path {
            match &segment[..] {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                _ if self.0[&module].children.contains(segment) => module.push(segment.clone()),
                _ => {
                    let mut passed_on = self.0[&module].passed_on.iter();
                    return match passed_on.find(|it| it.last() == Some(segment)) {
                        Some(further) => self.definer(&module, further),
                        None => Some(module),
                    };
                }
            }
        }
        Some(module)
    }

    fn imports(&self, from: &Name) -> BTreeSet<Name> {
        let own = &self.0[from];
        let is_used = |name: &&Name| own.paths.iter().any(|path| path.first() == name.last());
        let paths = own.paths.iter().chain(own.passed_on.iter().filter(is_used));
        let definers = paths.filter_map(|path| self.definer(from, path));
        definers.filter(|file| file != from).collect()
    }
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let all = Crate::read();
    let order = &all.0[&Name::new()].children;
    let rank = |file: &Name| order.iter().position(|it| Some(it) == file.first());
    for file in all.0.keys().filter(|it| !it.is_empty()) {
        for import in all.imports(file) {
            assert!(rank(&import) <= rank(file), "{file:?} imports {import:?}");
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let all = Crate::read();
    let imports: BTreeMap<_, _> = all.0.keys().map(|file| (file, all.imports(file))).collect();
    let reaches = |from: &Name, to: &Name| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(file) = pending.pop() {
            pending.extend(imports[file].iter().filter(|import| seen.insert(*import)));
        }
        seen.contains(to)
    };
    let mut circular = Vec::new();
    for (file, own) in &imports {
        for import in own.iter().filter(|import| reaches(import, file)) {
            circular.push(format!("{} imports {}", file.join("/"), import.join("/")));
        }
    }
    assert!(circular.is_empty(), "these imports lead back:\n{}", circular.join("\n"));
}

#[test]
fn no_branch_hides_in_a_closure_that_ignores_its_argument() {
    let files = Crate::read().0.into_iter().filter(|(_, file)| file.hidden_branches > 0);
    let names: Vec<_> = files.map(|(name, _)| name.join("/")).collect();
    assert!(names.is_empty(), "write `if` for `.filter(|_| …)` in:\n{}", names.join("\n"));
}
