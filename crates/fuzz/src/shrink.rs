//! Makes a failing program small, by edits to its syntax that rustc then accepts or not.

use crate::program::is_driver;
use crate::{Program, Verdict, Workshop};
use anyhow::Result;
use std::mem::discriminant;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, ItemImpl, Stmt, parse_quote};

/// How many candidates go through the macro at a time.
const BATCH: usize = 32;

/// One way to change one node. Nodes are numbered in the order in which a visit leaves them.
#[derive(Clone, Copy, PartialEq)]
struct Edit {
    node: usize,
    choice: usize,
}

/// The smallest program found that fails in the same way, and its verdict.
pub fn shrink(workshop: &Workshop, mut program: Program, mut verdict: Verdict) -> Result<(Program, Verdict)> {
    while let Some(smaller) = shrink_once(workshop, &program, &verdict)? {
        (program, verdict) = smaller;
    }
    Ok((program, verdict))
}

fn shrink_once(workshop: &Workshop, program: &Program, verdict: &Verdict) -> Result<Option<(Program, Verdict)>> {
    let mut singles: Vec<(Edit, Program)> =
        edited(program, &[]).1.into_iter().map(|edit| (edit, edited(program, &[edit]).0)).collect();
    let size_before: usize = size(program);
    singles.retain(|(_, candidate)| size(candidate) < size_before);
    singles.sort_by_cached_key(|(_, candidate)| size(candidate));
    let (edits, candidates): (Vec<Edit>, Vec<Program>) = singles.into_iter().unzip();

    let failing = |candidates: Vec<Program>| -> Result<Vec<(usize, (Program, Verdict))>> {
        let verdicts: Vec<Verdict> = workshop.judge(&candidates)?;
        let judged = candidates.into_iter().zip(verdicts).enumerate();
        Ok(judged.filter(|(_, (_, found))| discriminant(found) == discriminant(verdict)).collect())
    };
    for batch in workshop.valid(&candidates)?.chunks(BATCH) {
        let mut found = failing(batch.iter().map(|&index| candidates[index].clone()).collect())?;
        if found.is_empty() {
            continue;
        }
        // Edits that each keep the failure often keep it together, which saves many rounds.
        let harmless: Vec<Edit> = found.iter().map(|(position, _)| edits[batch[*position]]).collect();
        let mut combined: Vec<Program> =
            (2..=harmless.len()).map(|count| edited(program, &harmless[..count]).0).collect();
        combined.dedup();
        found.extend(failing(workshop.valid(&combined)?.into_iter().map(|index| combined[index].clone()).collect())?);
        return Ok(found.into_iter().map(|(_, failure)| failure).min_by_key(|(candidate, _)| size(candidate)));
    }
    Ok(None)
}

fn size(program: &Program) -> usize {
    program.to_string().split_whitespace().map(str::len).sum()
}

/// The program with `edits` made, and all the edits that there were to choose from.
fn edited(program: &Program, edits: &[Edit]) -> (Program, Vec<Edit>) {
    let mut editor: Editor = Editor { edits, possible: Vec::new(), node: 0 };
    let mut program: Program = program.clone();
    editor.prune(&mut program.file.items, |editor, item| {
        if is_driver(item) {
            return Vec::new();
        }
        editor.visit_item_mut(item);
        vec![Vec::new()]
    });
    (program, editor.possible)
}

struct Editor<'a> {
    edits: &'a [Edit],
    possible: Vec<Edit>,
    node: usize,
}

impl Editor<'_> {
    /// Numbers a node, and gives the one of its `replacements` that an edit asks for.
    fn choose<Node>(&mut self, replacements: Vec<Node>) -> Option<Node> {
        self.node += 1;
        self.possible.extend((0..replacements.len()).map(|choice| Edit { node: self.node, choice }));
        replacements.into_iter().nth(self.edits.iter().find(|edit| edit.node == self.node)?.choice)
    }

    /// `visit` edits the inside of a list's element, and gives the runs of elements that could replace it.
    fn prune<Node>(&mut self, list: &mut Vec<Node>, visit: impl Fn(&mut Self, &mut Node) -> Vec<Vec<Node>>) {
        for mut element in std::mem::take(list) {
            let replacements: Vec<Vec<Node>> = visit(self, &mut element);
            list.extend(self.choose(replacements).unwrap_or_else(|| vec![element]));
        }
    }
}

impl VisitMut for Editor<'_> {
    fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
        let Some((_, items)) = &mut module.content else { return };
        self.prune(items, |editor, item: &mut Item| {
            editor.visit_item_mut(item);
            vec![Vec::new()]
        });
    }

    fn visit_item_impl_mut(&mut self, block: &mut ItemImpl) {
        self.prune(&mut block.items, |editor, item| {
            editor.visit_impl_item_mut(item);
            vec![Vec::new()]
        });
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.prune(&mut block.stmts, |editor, statement| {
            editor.visit_stmt_mut(statement);
            let Stmt::Expr(expr, _) = statement else { return vec![Vec::new()] };
            let bodies = Children::of(expr).blocks.into_iter().map(|body| body.stmts);
            std::iter::once(Vec::new()).chain(bodies).collect()
        });
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let mut replacements: Vec<Expr> = vec![parse_quote!(a), parse_quote!(0.5), parse_quote!(1), parse_quote!(x)];
        let children: Children = Children::of(expr);
        replacements.extend(children.expressions);
        replacements.extend(children.blocks.into_iter().filter_map(|mut block| match block.stmts.pop()? {
            Stmt::Expr(last, None) => Some(last),
            _ => None,
        }));
        if let Some(replacement) = self.choose(replacements) {
            *expr = replacement;
        }
    }
}

/// What stands directly inside an expression.
#[derive(Default)]
struct Children {
    expressions: Vec<Expr>,
    blocks: Vec<Block>,
}

impl Children {
    fn of(expr: &mut Expr) -> Self {
        let mut children: Self = Self::default();
        visit_mut::visit_expr_mut(&mut children, expr);
        children
    }
}

impl VisitMut for Children {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.expressions.push(expr.clone());
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.blocks.push(block.clone());
    }
}
