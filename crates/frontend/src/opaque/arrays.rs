//! The names and macros of ndarray.
//!
//! As with the standard library's, no derivative depends on these tables: they tell which constants can stay plain.

use super::Names;
use super::syntax::{bare, bare_type, last_name, mentions, mentions_any, type_arguments, type_segment};
use super::types::{is_float, is_numeric};
use super::vocabulary::Method;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprMethodCall, Macro, Pat, Path, Token, Type, parse_quote, parse_quote_spanned};

/// The methods that give a view, a copy or a rearrangement of any array, and take only indices and shapes.
#[rustfmt::skip]
pub const REARRANGING: &[&str] = &[
    "t", "view", "view_mut", "row", "row_mut", "column", "column_mut", "rows", "rows_mut", "columns", "columns_mut",
    "lanes", "lanes_mut", "diag", "diag_mut", "into_diag", "slice", "slice_mut", "slice_move", "slice_collapse",
    "multi_slice_mut", "multi_slice_move", "slice_axis", "slice_axis_mut", "slice_axis_move", "slice_axis_inplace",
    "index_axis", "index_axis_mut", "index_axis_move", "collapse_axis", "select", "outer_iter", "outer_iter_mut",
    "axis_iter", "axis_iter_mut", "axis_chunks_iter", "axis_chunks_iter_mut", "exact_chunks", "exact_chunks_mut",
    "windows", "windows_with_stride", "axis_windows", "axis_windows_with_stride", "broadcast", "to_shape",
    "into_shape_with_order", "into_shape_clone", "into_flat", "flatten_with_order", "into_dyn", "into_dimensionality",
    "insert_axis", "remove_axis", "permuted_axes", "reversed_axes", "swap_axes", "invert_axis", "squeeze",
    "as_standard_layout", "into_owned", "triu", "tril", "diff",
];

/// The methods besides those that give an array if their receiver is one.
#[rustfmt::skip]
const COMPUTING: &[&str] = &[
    "mapv", "mapv_into", "map_axis", "fold_axis", "map_collect", "dot", "sum_axis", "product_axis", "var_axis",
    "std_axis", "cumprod", "pow2", "powi", "powf", "clamp", "to_owned",
];

/// The methods that give a shared view of an array, and read none of its entries.
pub(super) const VIEWS: &[&str] = &["t", "view", "row", "column", "slice", "slice_axis", "index_axis"];

/// Whether the method is one of ndarray's or a float's that neither moves nor changes its receiver, and runs no closure.
pub fn only_borrows(call: &ExprMethodCall) -> bool {
    let name: String = call.method.to_string();
    let is_maths: bool = Method::of(&name, call.args.len()) == Method::Unary;
    is_maths || VIEWS.contains(&&*name) || ["dot", "pow2", "sum_axis"].contains(&&*name)
}

/// The kind of array that a name stands for, without the number of axes: `ArrayView` for `ArrayView2`.
fn kind(name: &Ident) -> Option<&'static str> {
    let name: String = name.to_string();
    let stem: &str = name.strip_suffix(['0', '1', '2', '3', '4', '5', '6', 'D']).unwrap_or(&name);
    ["Array", "ArrayBase", "ArrayRef", "ArrayView", "ArrayViewMut", "ArcArray", "CowArray"]
        .into_iter()
        .find(|kind| *kind == stem)
}

/// Whether the name is that of one of ndarray's array types.
pub fn is_array_name(name: &Ident) -> bool {
    kind(name).is_some()
}

/// Whether some code may work with arrays. Other code is spared their conversions.
pub fn may_use_arrays(names: &Names, syntax: &impl ToTokens) -> bool {
    let is_telling =
        |name: &Ident| is_array_name(name) || ["ndarray", "mapv", "Axis", "Zip"].iter().any(|word| name == word);
    names.imported().iter().any(|path| path.segments[0].ident == "ndarray") || mentions(syntax, is_telling)
}

/// The kind of an array type whose entries are spelled `f64` or `f32`.
fn kind_of_floats(ty: &Type) -> Option<&'static str> {
    let Type::Path(named) = bare_type(ty) else { return None };
    kind(last_name(&named.path)).filter(|_| type_arguments(&named.path).next().is_some_and(is_float))
}

/// Whether the type is a view of floats or a shared reference to an array of them, which a twin can read in place.
pub fn is_borrowed_array(ty: &Type) -> bool {
    match bare_type(ty) {
        Type::Reference(reference) => reference.mutability.is_none() && kind_of_floats(&reference.elem).is_some(),
        other => kind_of_floats(other) == Some("ArrayView"),
    }
}

/// Whether the type is an array of floats.
pub fn is_array(ty: &Type) -> bool {
    kind_of_floats(ty).is_some()
}

/// Whether a parameter of this type may be or hold arrays, and lets no code move or change them.
pub fn may_share_arrays(ty: &Type) -> bool {
    let is_shared: bool = matches!(bare_type(ty), Type::Reference(reference) if reference.mutability.is_none());
    is_borrowed_array(ty) || (is_shared && !is_numeric(ty))
}

/// Whether the type is `&ArrayRef` of floats.
pub fn is_array_reference(ty: &Type) -> bool {
    matches!(bare_type(ty), Type::Reference(reference)
        if reference.mutability.is_none() && kind_of_floats(&reference.elem) == Some("ArrayRef"))
}

/// Whether the path is an associated function of an array type.
pub(super) fn is_constructor(path: &Path) -> bool {
    type_segment(path).is_some_and(|index| is_array_name(&path.segments[index].ident))
}

/// Whether the path is a function that makes an array, and takes its shape first.
pub(super) fn takes_shape(path: &Path) -> bool {
    let name: String = last_name(path).to_string();
    is_constructor(path) && (name.starts_with("from_shape") || ["zeros", "ones", "eye", "from_elem"].contains(&&*name))
}

/// Whether the receiver of `sum`, `map` or the like is an array rather than an iterator, by its last step.
pub fn is_array_valued(expr: &Expr) -> bool {
    let is_listed = |call: &ExprMethodCall| {
        let name: String = call.method.to_string();
        let is_maths: bool = Method::of(&name, call.args.len()) == Method::Unary;
        is_maths || REARRANGING.contains(&&*name) || COMPUTING.contains(&&*name)
    };
    match bare(expr) {
        Expr::MethodCall(call) => is_listed(call),
        other => matches!(other, Expr::Binary(_) | Expr::Unary(_) | Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

/// Whether a chain of calls makes a mutable view.
pub(super) fn makes_mutable_view(expr: &Expr) -> bool {
    let is_mutable = |name: &Ident| kind(name) == Some("ArrayViewMut") || name.to_string().starts_with("aview_mut");
    match bare(expr) {
        Expr::MethodCall(call) => call.method.to_string().ends_with("_mut") || makes_mutable_view(&call.receiver),
        Expr::Try(fallible) => makes_mutable_view(&fallible.expr),
        Expr::Call(call) => mentions(&call.func, is_mutable),
        _ => false,
    }
}

/// The producers of `Zip::from(a).and(b)`. The index of `Zip::indexed` comes first, as `None`.
pub fn zipped(expr: &Expr) -> Option<Vec<Option<&Expr>>> {
    match bare(expr) {
        Expr::MethodCall(call) if (call.method == "and" || call.method == "and_broadcast") && call.args.len() == 1 => {
            let mut producers: Vec<Option<&Expr>> = zipped(&call.receiver)?;
            producers.push(call.args.first());
            Some(producers)
        }
        Expr::Call(call) if let (Expr::Path(named), 1) = (&*call.func, call.args.len()) => {
            type_segment(&named.path).filter(|&index| named.path.segments[index].ident == "Zip")?;
            let index: Option<Option<&Expr>> = (last_name(&named.path) == "indexed").then_some(None);
            Some(index.into_iter().chain([call.args.first()]).collect())
        }
        _ => None,
    }
}

/// Turns one of ndarray's parallel methods into the one that does the same on this thread, where the tape is.
pub(super) fn make_serial(call: &mut ExprMethodCall) {
    let (name, is_zip): (String, bool) = (call.method.to_string(), zipped(&call.receiver).is_some());
    match (name.as_str(), call.args.len()) {
        ("par_map_inplace" | "par_mapv_inplace", 1) => {}
        ("par_for_each" | "par_map_collect", 1) | ("par_map_assign_into", 2) if is_zip => {}
        ("par_fold", 3) if is_zip => {
            let start: Expr = match bare(&call.args[0]) {
                Expr::Closure(closure) if !mentions_any(&closure.body, &["return"]) => (*closure.body).clone(),
                function => parse_quote!((#function)()),
            };
            call.args = [start, call.args[1].clone()].into_iter().collect();
        }
        _ => return,
    }
    call.method = Ident::new(&name["par_".len()..], call.method.span());
}

/// What `azip!`, `par_azip!`, `stack!` or `concatenate!` stands for.
pub(super) fn spelled_out(call: &Macro) -> Option<Expr> {
    let (path, name): (&Path, &Ident) = (&call.path, last_name(&call.path));
    if name == "azip" || name == "par_azip" {
        return call.parse_body_with(parse_azip).ok();
    }
    (name == "stack" || name == "concatenate").then_some(())?;
    let arguments: Punctuated<Expr, Token![,]> = call.parse_body_with(Punctuated::parse_terminated).ok()?;
    let (axis, arrays) = (arguments.first()?, arguments.iter().skip(1));
    // A function of the same name is imported with the macro.
    Some(parse_quote_spanned!(name.span()=> #path(#axis, &[#(::ndarray::ArrayView::from(&#arrays)),*]).unwrap()))
}

/// `(index i, a in &mut x, &b in &y) body`
fn parse_azip(input: ParseStream) -> syn::Result<Expr> {
    syn::custom_keyword!(index);
    let header;
    syn::parenthesized!(header in input);
    let mut patterns: Vec<Pat> = Vec::new();
    let is_indexed: bool = header.peek(index) && !header.peek2(Token![in]);
    if is_indexed {
        header.parse::<index>()?;
        patterns.push(Pat::parse_single(&header)?);
        header.parse::<Token![,]>()?;
    }
    let part =
        |input: ParseStream| Ok((Pat::parse_single(input)?, input.parse::<Token![in]>()?, input.parse::<Expr>()?));
    let parts = Punctuated::<_, Token![,]>::parse_terminated_with(&header, part)?;
    patterns.extend(parts.iter().map(|(pattern, ..)| pattern.clone()));
    let mut producers = parts.iter().map(|(.., producer)| producer);
    let (first, body): (Option<&Expr>, Expr) = (producers.next(), input.parse()?);
    let start: Ident = if is_indexed { parse_quote!(indexed) } else { parse_quote!(from) };
    Ok(parse_quote!(::ndarray::Zip::#start(#first) #(.and(#producers))* .for_each(|#(#patterns),*| #body)))
}
