//! A program's source, and the two copies that are made of it: one without adjoin and one in dual numbers.

use adjoin_stages::Subject;
use std::fmt::{self, Display, Formatter};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, ExprLit, File, Item, Lit, LitFloat, Stmt, Type, parse_quote};

/// A module with marked items, among them `objective`, and a function `gradient` that differentiates it.
#[derive(Clone, PartialEq)]
pub struct Program {
    pub(crate) file: File,
}

impl Program {
    /// Reads a program. Parentheses that change nothing are dropped.
    pub fn parse(text: &str) -> syn::Result<Self> {
        let mut file: File = syn::parse_file(text)?;
        DropParentheses.visit_file_mut(&mut file);
        Ok(Self { file })
    }

    /// Whether its `gradient` differentiates by `rows` and `data` too.
    pub(crate) fn differentiates_observations(&self) -> bool {
        self.to_string().contains("!(objective)")
    }

    /// Whether its objective is one kernel, and if so whether any of its loops is in lanes.
    pub fn has_lanes(&self) -> Option<bool> {
        let subject: Subject = Subject::lower(&self.to_string(), "objective").ok()?;
        let [_, optimized, ..] = subject.passes(&subject.parameters(), Default::default());
        Some(optimized.printed().contains("_lanes("))
    }

    /// The program without its marks and its driver.
    pub(crate) fn plain(&self) -> Self {
        let mut file: File = self.file.clone();
        file.items.retain(|item| !is_driver(item));
        Unmark.visit_file_mut(&mut file);
        Self { file }
    }

    /// The program with dual numbers for floats, and a function `oracle` that calls it.
    pub(crate) fn oracle(&self) -> Self {
        let mut file: File = self.plain().file;
        ToDual.visit_file_mut(&mut file);
        file.items.push(parse_quote! {
            pub fn oracle(input: &harness::Input<harness::Dual>) -> harness::Dual {
                objective(&input.x, input.a, &input.rows, &input.data, &input.picks)
            }
        });
        Self { file }
    }
}

impl Display for Program {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str(&prettyplease::unparse(&self.file))
    }
}

/// Whether this is the function that calls adjoin.
pub(crate) fn is_driver(item: &Item) -> bool {
    matches!(item, Item::Fn(function) if function.sig.ident == "gradient")
}

/// The printer puts back those that precedence needs.
struct DropParentheses;

impl VisitMut for DropParentheses {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Paren(parentheses) = expr {
            *expr = (*parentheses.expr).clone();
        }
    }
}

struct Unmark;

impl VisitMut for Unmark {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        let marks: [Attribute; 2] =
            [parse_quote!(#[adjoin::differentiable]), parse_quote!(#[derive(adjoin::Differentiable)])];
        attributes.retain(|attribute| !marks.contains(attribute));
    }
}

struct ToDual;

impl VisitMut for ToDual {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        visit_mut::visit_path_mut(self, path);
        if *path == parse_quote!(adjoin::stop_gradient) {
            *path = parse_quote!(harness::Dual::stopped);
        }
        if path.segments[0].ident == "f64" {
            let rest = path.segments.iter().skip(1);
            *path = parse_quote!(harness::Dual #(::#rest)*);
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        block.stmts.insert(0, parse_quote!(harness::spend_fuel();));
    }

    /// Only `vec!` holds floats, and its arguments read as an array.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        if !call.path.is_ident("vec") {
            return;
        }
        let tokens = &call.tokens;
        let mut array: Expr = parse_quote!([#tokens]);
        self.visit_expr_mut(&mut array);
        *call = match array {
            Expr::Repeat(syn::ExprRepeat { expr, len, .. }) => parse_quote!(vec![#expr; #len]),
            Expr::Array(syn::ExprArray { elems, .. }) => parse_quote!(vec![#elems]),
            _ => unreachable!("brackets hold a list or a repetition"),
        };
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        match expr {
            Expr::Lit(ExprLit { lit: Lit::Float(literal), .. }) => {
                let digits: LitFloat = LitFloat::new(literal.base10_digits(), literal.span());
                *expr = parse_quote!(harness::Dual::constant(#digits));
            }
            Expr::Cast(syn::ExprCast { expr: operand, ty, .. }) => {
                let [dual, single]: [Type; 2] = [parse_quote!(harness::Dual), parse_quote!(f32)];
                *expr = if **ty == dual {
                    parse_quote!(harness::Dual::from(#operand))
                } else if **ty == single {
                    parse_quote!(harness::Dual::from(#operand).narrow())
                } else {
                    parse_quote!((harness::Dual::from(#operand).value as #ty))
                };
            }
            // Only on built-in numbers does `+=` evaluate its right side first.
            Expr::Binary(binary) if is_compound_assignment(binary.op) => {
                let right: Expr = std::mem::replace(&mut binary.right, parse_quote!(right_side));
                let first: Stmt = parse_quote!(let right_side = #right;);
                *expr = parse_quote!({ #first #binary });
            }
            _ => {}
        }
    }
}

fn is_compound_assignment(op: BinOp) -> bool {
    matches!(op, BinOp::AddAssign(_) | BinOp::SubAssign(_) | BinOp::MulAssign(_) | BinOp::DivAssign(_))
}
