//! A function with the items of its file that it needs. Its mark carries this to callers in other files and crates.

use super::index::{Index, Module, Name};
use super::{EntryId, Items, ModuleId, Namespace, Resolved};
use std::collections::BTreeSet;
use std::fmt::Write;
use syn::visit::{self, Visit};
use syn::{Expr, Item, Path};

/// Stands between the function's path and the file.
const SEPARATOR: char = '\n';

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The names that some text leads to, and the entries that have them. Names in all modules count.
struct Needs<'i> {
    index: &'i Index,
    names: BTreeSet<&'i str>,
    entries: BTreeSet<EntryId>,
}

impl<'i> Needs<'i> {
    fn of(index: &'i Index, text: &'i str) -> Self {
        let mut needs: Self = Self { index, names: BTreeSet::new(), entries: BTreeSet::new() };
        let mut pending: Vec<&str> = words(text).collect();
        while let Some(name) = pending.pop() {
            if needs.names.insert(name) {
                needs.follow(name, &mut pending);
            }
        }
        needs
    }

    fn follow(&mut self, name: &str, pending: &mut Vec<&'i str>) {
        let index: &'i Index = self.index;
        let mut found: Vec<EntryId> = index.members.get(name).cloned().unwrap_or_default();
        for (module, namespace) in
            index.modules.iter().flat_map(|module| [(module, Namespace::Types), (module, Namespace::Values)])
        {
            match module.names.get(&(namespace, name.to_owned())) {
                Some(Name::Entry(entry)) => found.push(*entry),
                Some(Name::Import(path)) => pending.extend(path.iter().map(String::as_str)),
                Some(Name::Module(inner)) => {
                    pending.extend(index.modules[inner.at].globs.iter().flatten().map(String::as_str))
                }
                _ => {}
            }
        }
        // An operator or a destructor is called without being named.
        if found.iter().any(|entry| index.entries[entry.at].owner.is_none()) {
            found.extend(
                index
                    .impls
                    .values()
                    .flatten()
                    .filter(|block| words(&index.entries[block.at].text).any(|word| word == name)),
            );
        }
        while let Some(entry) = found.pop() {
            if self.entries.insert(entry) {
                pending.extend(words(&index.entries[entry.at].text));
                found.extend(index.entries[entry.at].owner);
                if index.impls.values().flatten().any(|&block| block == entry) {
                    found.extend(self.members_of(entry).into_iter().map(|(_, member)| member));
                }
            }
        }
    }

    fn members_of(&self, owner: EntryId) -> BTreeSet<(&'i str, EntryId)> {
        let all = self
            .index
            .members
            .iter()
            .flat_map(|(name, members)| members.iter().map(move |&member| (name.as_str(), member)));
        all.filter(|(_, member)| self.index.entries[member.at].owner == Some(owner)).collect()
    }

    /// `function` goes last in the module that it names, where it hides the item of its name.
    fn write_module(&self, out: &mut String, at: usize, function: (usize, &str)) -> std::fmt::Result {
        let module: &Module = &self.index.modules[at];
        for entry in self.entries.iter().filter(|entry| self.index.entries[entry.at].module.at == at) {
            self.write_entry(out, *entry)?;
        }
        let mut lines: BTreeSet<String> =
            module.globs.iter().map(|glob| format!("use {}::*;", glob.join("::"))).collect();
        lines.extend(module.calls_macros.then(|| "hidden!();".to_owned()));
        for ((namespace, name), meaning) in &module.names {
            match meaning {
                Name::Module(inner) => {
                    let mut text: String = String::new();
                    self.write_module(&mut text, inner.at, function)?;
                    lines.insert(format!("mod {name} {{ {text} }}"));
                }
                Name::Import(path) => _ = lines.insert(format!("use {} as {name};", path.join("::"))),
                Name::Entry(_) => {}
                _ if !self.names.contains(name.trim_start_matches("r#")) => {}
                _ if *namespace == Namespace::Types => _ = lines.insert(format!("#[hidden] type {name} = ();")),
                _ => _ = lines.insert(format!("#[hidden] fn {name}() {{}}")),
            }
        }
        lines.iter().try_for_each(|line| out.write_str(line))?;
        if at == function.0 { out.write_str(function.1) } else { Ok(()) }
    }

    fn write_entry(&self, out: &mut String, id: EntryId) -> std::fmt::Result {
        let entry = &self.index.entries[id.at];
        let mark = |is_marked: bool| if is_marked { "#[differentiable] " } else { "" };
        let members: BTreeSet<(&str, EntryId)> = self.members_of(id);
        match entry.text.trim_end().strip_suffix('}') {
            _ if entry.owner.is_some() => Ok(()),
            Some(header) if !members.is_empty() => {
                write!(out, "{}{header}", mark(entry.is_marked))?;
                for (name, member) in members.into_iter().filter(|(_, member)| self.entries.contains(member)) {
                    match self.index.entries[member.at].text.as_str() {
                        "" => write!(out, "#[hidden] fn {name}() {{}}")?,
                        text => out.write_str(text)?,
                    }
                }
                out.write_str("}")
            }
            _ => write!(out, "{}{}", mark(entry.is_marked), entry.text),
        }
    }
}

/// The paths of the free functions that some code names.
#[derive(Default)]
struct Callees {
    paths: Vec<Path>,
    has_items: bool,
}

impl Visit<'_> for Callees {
    fn visit_item(&mut self, _: &Item) {
        self.has_items = true;
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Expr::Path(syn::ExprPath { qself: None, path, .. }) = &*call.func
            && path
                .segments
                .iter()
                .all(|segment| segment.arguments.is_none() && segment.ident.to_string().starts_with(char::is_lowercase))
        {
            self.paths.push(path.clone());
        }
        visit::visit_expr_call(self, call);
    }
}

/// The function that the excerpt in a mark is of, as it is written.
pub fn excerpted_function(excerpt: &str) -> Option<syn::ItemFn> {
    let (path, file) = excerpt.split_once(SEPARATOR)?;
    let mut items: Vec<Item> = syn::parse_str::<syn::File>(file).ok()?.items;
    let mut names = path.split(' ');
    let name: &str = names.next_back()?;
    for module in names {
        items = items.into_iter().find_map(|item| match item {
            Item::Mod(inner) if inner.ident == module => Some(inner.content?.1),
            _ => None,
        })?;
    }
    items.into_iter().find_map(|item| match item {
        Item::Fn(function) if function.sig.ident == name => Some(function),
        _ => None,
    })
}

impl Items {
    /// The path of a function of this module, and a file that has it, as `text`, with all that it needs.
    pub(super) fn excerpt(&self, home: ModuleId, name: &str, text: &str) -> String {
        let index = self.index(home.file);
        let roots: String = format!("{text} {}", index.modules[0].globs.concat().join(" "));
        let mut file: String = String::new();
        Needs::of(&index, &roots).write_module(&mut file, 0, (home.at, text)).expect("a string takes any text");
        let within = self.ancestors(home).take_while(|module| module.file == home.file);
        let mut path: Vec<String> = within.map(|module| index.modules[module.at].name.clone()).collect();
        path.reverse();
        path.push(name.to_owned());
        format!("{}{SEPARATOR}{file}", path[1..].join(" "))
    }

    /// The function that an [`excerpt`](Self::excerpt) is of.
    pub(super) fn adopt(&self, excerpt: &str) -> Option<EntryId> {
        let (path, file) = excerpt.split_once(SEPARATOR)?;
        let file: syn::File = syn::parse_str(file).ok()?;
        let root: ModuleId = self.add_file(Module::default(), &Vec::from_iter(&file.items));
        match self.resolve(root, &Vec::from_iter(path.split(' ').map(str::to_owned)), Namespace::Values) {
            Resolved::Entry(entry, _) => Some(entry),
            _ => None,
        }
    }

    /// What the functions that `text` leads to in its own module call, where only a mark can tell what that is.
    pub(super) fn distant_callees(&self, home: ModuleId, text: &str) -> Vec<Path> {
        let (index, mut paths) = (self.index(home.file), Vec::new());
        for entry in Needs::of(&index, text).entries.into_iter().filter(|&entry| self.module_of(entry) == home) {
            let mut callees: Callees = Callees::default();
            if let (true, Some(Item::Fn(function))) = (self.is_marked(entry), self.item(entry).as_deref()) {
                callees.visit_block(&function.block);
            }
            // A path may start with an import of the function's own.
            paths.extend(callees.paths.into_iter().filter(|_| !callees.has_items));
        }
        paths.retain(|path: &Path| {
            let names: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
            match self.resolve(home, &names, Namespace::Values) {
                Resolved::Entry(entry, _) => self.is_primitive(entry),
                Resolved::Outside(full) => full.len() > 1 && !super::is_standard(&full),
                Resolved::Hidden => true,
            }
        });
        paths
    }
}
