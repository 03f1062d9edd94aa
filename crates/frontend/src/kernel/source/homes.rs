//! Finds the module of a marked function in its file, by the function's text.

use super::ModuleId;
use quote::ToTokens;
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{Block, Ident};

/// The module of each function; `None` if it is in a block, or not the only one with its text.
#[derive(Default)]
pub struct Homes(HashMap<String, Option<ModuleId>>);

impl Homes {
    pub fn find(&self, name: &Ident, body: &Block) -> Option<ModuleId> {
        *self.0.get(&fingerprint(name, body))?
    }

    pub fn add(&mut self, name: &Ident, body: &Block, module: ModuleId) {
        let home: &mut Option<ModuleId> = self.0.entry(fingerprint(name, body)).or_insert(Some(module));
        *home = home.filter(|&home| home == module);
        self.visit_block(body);
    }

    fn add_homeless(&mut self, name: &Ident, body: &Block) {
        self.0.insert(fingerprint(name, body), None);
        self.visit_block(body);
    }
}

impl Visit<'_> for Homes {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.add_homeless(&function.sig.ident, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.add_homeless(&function.sig.ident, &function.block);
    }

    /// Looks at statements only: an expression can be deep, and holds no function that anyone marks.
    fn visit_block(&mut self, block: &Block) {
        for statement in &block.stmts {
            if let syn::Stmt::Item(item) = statement {
                visit::visit_item(self, item);
            }
        }
    }
}

fn fingerprint(name: &Ident, body: &Block) -> String {
    format!("{name}{}", body.to_token_stream()).replace([' ', '\n'], "")
}
