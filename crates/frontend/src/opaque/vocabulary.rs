//! The names from the standard library and a few crates that a twin treats specially.
//!
//! No derivative depends on these tables. They only tell where a plain value must become active, and a name that is
//! missing costs a copy or a compile error.

use super::parallel::{SOURCES, TASKS, TASKS_OF_SUM};
use proc_macro2::Ident;

/// Whether the name is in a table.
pub fn is_in(table: &[&str], name: &Ident) -> bool {
    table.contains(&name.to_string().as_str())
}

/// The float types.
pub const FLOATS: &[&str] = &["f64", "f32"];

/// The primitive types that hold no floats.
pub const DISCRETE_TYPES: &[&str] =
    &["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "bool", "char"];

/// Text, which may have been printed from a differentiated value.
pub const TEXT_TYPES: &[&str] = &["str", "String"];

/// Containers whose methods give their items as they are.
pub const SEQUENCES: &[&str] = &["Vec", "VecDeque", "Option", "Box", "Rc", "Arc"];

/// Types that can be written to through a shared reference.
pub const CELLS: &[&str] = &["Cell", "RefCell", "OnceCell", "LazyCell", "OnceLock", "Mutex", "RwLock"];

/// Names of the prelude that nobody shadows, so that they need no question.
#[rustfmt::skip]
pub const PRELUDE: &[&str] = &[
    "Vec", "Option", "Result", "Box", "String", "Some", "None", "Ok", "Err", "Fn", "FnMut", "FnOnce", "Iterator",
    "IntoIterator", "FromIterator", "ExactSizeIterator", "DoubleEndedIterator", "Extend", "Clone", "Copy", "Default",
    "Debug", "Sized", "Send", "Sync", "From", "Into", "TryFrom", "TryInto", "AsRef", "AsMut", "Drop", "PartialEq",
    "PartialOrd", "Eq", "Ord", "Hash", "ToString", "ToOwned",
];

/// Generic types that take active scalars as they take floats.
#[rustfmt::skip]
pub const CONTAINERS: &[&str] = &[
    "Vec", "VecDeque", "LinkedList", "HashMap", "BTreeMap", "BinaryHeap", "HashSet", "BTreeSet", "Option", "Result",
    "Box", "Rc", "Arc", "Weak", "Cell", "RefCell", "OnceCell", "Mutex", "RwLock", "Ref", "RefMut", "Cow", "Range",
    "RangeInclusive", "PhantomData", "Reverse", "Entry", "ControlFlow", "Bound", "Some", "None", "Ok", "Err",
    "Peekable", "Iter", "IterMut", "IntoIter", "Chunks", "ChunksExact", "ChunksMut", "ChunksExactMut", "Windows",
    "Copied", "Cloned", "StepBy", "LazyCell", "OnceLock", "MutexGuard", "Enumerate", "Rev", "Cycle",
    "Array", "Array0", "Array1", "Array2", "Array3", "Array4", "Array5", "Array6", "ArrayD", "ArrayBase", "ArcArray",
    "ArrayView", "ArrayView1", "ArrayView2", "ArrayView3", "ArrayView4", "ArrayViewD", "ArrayViewMut", "ArrayViewMut1",
    "ArrayViewMut2", "ArrayViewMut3", "ArrayViewMut4", "ArrayViewMutD", "ArrayRef", "ArrayRef1", "ArrayRef2",
    "ArrayRef3", "ArrayRefD", "CowArray", "OwnedRepr", "ViewRepr", "Zip", "ArrayView0", "ArrayView5", "ArrayView6",
    "ArrayViewMut0", "ArrayViewMut5", "ArrayViewMut6", "ArrayRef0", "ArrayRef4", "ArrayRef5", "ArrayRef6", "ArcArray1",
    "ArcArray2", "ArcArray3", "ArcArray4", "ArcArray5", "ArcArray6", "ArcArrayD", "FoldWhile",
];

/// Traits whose twin is the trait itself, with twins for arguments.
#[rustfmt::skip]
pub const LIBRARY_TRAITS: &[&str] = &[
    "Add", "Sub", "Mul", "Div", "Rem", "Neg", "AddAssign", "SubAssign", "MulAssign", "DivAssign", "RemAssign", "Index",
    "IndexMut", "Deref", "DerefMut", "Borrow", "BorrowMut", "Sum", "Product", "Display", "LowerExp", "Error", "Any",
    "FromStr", "Write", "Read", "Zero", "One", "Signed", "ToPrimitive", "NumAssign", "NumAssignOps", "FloatConst",
    "Data", "DataMut", "Dimension", "DataOwned", "RawData", "AsArray", "DimMax",
    "RemoveAxis", "ScalarOperand", "Rng", "RngCore", "Serialize", "Deserialize",
];

/// Bounds that make a type parameter a number.
pub const NUMBER_TRAITS: &[&str] = &["Float", "Num", "NumCast", "FromPrimitive", "LinalgScalar", "NdFloat"];

/// Traits that the twin of a derived type gets from the type itself.
pub const FORWARDED_TRAITS: &[&str] =
    &["Clone", "Copy", "Debug", "Display", "Default", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash", "Error"];

/// Crates in which nothing is marked.
pub const LIBRARIES: &[&str] = &["std", "core", "alloc", "libm", "ndarray", "num_traits", "rand", "serde"];

/// Generic functions that take active scalars as they take floats.
#[rustfmt::skip]
pub const GENERIC_FUNCTIONS: &[&str] = &[
    "drop", "swap", "take", "replace", "zip", "chain", "once", "once_with", "repeat", "repeat_with", "repeat_n",
    "successors", "from_fn", "from_ref", "from_mut", "empty", "black_box", "identity", "min_by", "max_by",
    "min_by_key", "max_by_key", "discriminant", "size_of_val", "aview1", "aview2", "arr0", "arr1", "arr2", "arr3",
    "stack", "concatenate", "aview0", "aview_mut1", "aview_mut2", "rcarr1", "rcarr2", "rcarr3", "kron", "meshgrid",
    "general_mat_mul", "general_mat_vec_mul",
];

/// The generic functions that make an iterator.
pub const ITERATOR_FUNCTIONS: &[&str] =
    &["zip", "chain", "once", "once_with", "repeat", "repeat_with", "repeat_n", "successors", "empty"];

/// The functions of `libm` that have a rule, without the `f` of their `f32` form.
#[rustfmt::skip]
pub const LIBM_FUNCTIONS: &[&str] = &[
    "erf", "erfc", "lgamma", "tgamma", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "asinh", "acosh", "atanh", "exp", "exp2", "expm1", "log", "log1p", "log2", "log10", "sqrt", "cbrt", "pow", "hypot",
    "fabs", "copysign", "fmax", "fmin", "floor", "ceil", "round", "trunc", "rint", "fma", "fmod", "roundeven", "exp10", "fdim",
    "fmaximum", "fminimum", "fmaximum_num", "fminimum_num", "remainder", "remquo", "ldexp", "scalbn", "frexp", "modf",
    "nextafter", "sincos", "lgamma_r", "j0", "j1", "jn", "y0", "y1", "yn",
];

/// The macros whose arguments go to the terminal or into a panic, and nowhere else.
#[rustfmt::skip]
pub const REPORTING_MACROS: &[&str] = &[
    "print", "println", "eprint", "eprintln", "assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq",
    "debug_assert_ne", "panic", "unreachable", "todo", "unimplemented",
];

/// Methods that store their argument through a shared reference or a pointer.
#[rustfmt::skip]
pub const SHARED_STORES: &[&str] = &[
    "set", "replace", "replace_with", "update", "store", "send", "try_send", "get_or_init", "write", "write_all",
    "fetch_add", "fetch_max", "fetch_min", "fetch_update", "compare_exchange", "compare_exchange_weak", "swap",
];

/// Names that a macro or an attribute has already, so that a mark cannot take them.
#[rustfmt::skip]
pub const MACRO_NAMES: &[&str] = &[
    "vec", "format", "format_args", "matches", "line", "column", "file", "env", "cfg", "write", "writeln", "print",
    "println", "eprint", "eprintln", "concat", "include", "stringify", "dbg", "todo", "panic", "assert", "assert_eq",
    "unreachable", "unimplemented", "test", "bench", "derive", "path", "inline", "cold", "link", "used", "doc", "allow",
    "warn", "deny", "expect", "forbid", "ignore", "repr", "feature", "deprecated", "coverage", "optimize", "marker",
    "lang", "linkage", "stable", "unstable", "fundamental", "naked", "array", "s", "grad", "value_and_grad",
    "grad_into", "vjp", "jvp", "hvp", "jacobian", "hessian", "differentiable", "primitive", "error", "info", "debug",
    "trace", "Error", "Display", "Serialize", "Deserialize", "Parser", "Args", "Differentiable",
    "check_grad", "assert_grad", "time_grad", "locate_nan", "argmin_problem",
];

/// How a method relates its receiver, its arguments and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Of one float, as `sin`.
    Unary,
    /// Of several floats, as `hypot`.
    Combining,
    /// Of two values of one type, as `total_cmp`.
    Comparing,
    /// Gives a count, an index or a truth value. A closure gets the items.
    Query,
    /// Gives the items or a container of them. A closure gets the items.
    Keeping,
    /// Gives several parts in a tuple.
    Splitting,
    /// `enumerate`
    Enumerate,
    /// `zip`
    Zip,
    /// Gives what a closure makes of the items.
    Mapping,
    /// Carries a state through a closure.
    Folding,
    /// Its arguments have the types of the receiver's parts.
    Unifying,
    /// Like `Unifying`, and it writes them into the receiver.
    Storing,
    /// The type of its result is chosen by the caller.
    Converting,
    /// Any other.
    Unknown,
}

impl Method {
    /// The kind of a method with this name and number of arguments.
    #[rustfmt::skip]
    pub fn of(name: &str, arguments: usize) -> Method {
        match (name, arguments) {
            ("recip" | "to_degrees" | "to_radians" | "abs" | "signum" | "floor" | "ceil" | "round" | "round_ties_even"
            | "trunc" | "fract" | "sqrt" | "cbrt" | "exp" | "exp2" | "exp_m1" | "ln" | "ln_1p" | "log2" | "log10"
            | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "asinh" | "acosh"
            | "atanh" | "sin_cos", 0) | ("powi", 1) => Method::Unary,
            ("next_up" | "next_down" | "to_bits" | "classify" | "to_le_bytes" | "to_be_bytes" | "to_ne_bytes", 0)
            | ("max" | "min" | "powf" | "hypot" | "atan2" | "copysign" | "rem_euclid" | "div_euclid" | "log"
            | "midpoint" | "abs_sub", 1) | ("mul_add" | "clamp", 2) => Method::Combining,
            ("partial_cmp" | "total_cmp", 1) => Method::Comparing,
            ("is_nan" | "is_finite" | "is_infinite" | "is_normal" | "is_subnormal" | "is_sign_positive"
            | "is_sign_negative" | "is_empty" | "is_some" | "is_none" | "is_ok" | "is_err" | "is_sorted" | "len"
            | "count" | "capacity" | "nrows" | "ncols" | "ndim", 0)
            | ("any" | "all" | "position" | "rposition" | "partition_point" | "binary_search_by" | "is_some_and"
            | "is_none_or" | "is_ok_and" | "is_sorted_by" | "contains_key", 1) => Method::Query,
            ("iter" | "iter_mut" | "into_iter" | "copied" | "cloned" | "rev" | "cycle" | "peekable" | "fuse" | "by_ref"
            | "flatten" | "clone" | "to_vec" | "to_owned" | "into_boxed_slice" | "into_vec" | "first" | "last"
            | "first_mut" | "last_mut" | "next" | "next_back" | "peek" | "peek_mut" | "unwrap" | "unwrap_or_default"
            | "ok" | "as_ref" | "as_mut" | "as_deref" | "as_deref_mut" | "as_slice" | "as_mut_slice" | "as_flattened"
            | "as_flattened_mut" | "each_ref" | "each_mut" | "pop" | "pop_front" | "pop_back" | "front" | "back"
            | "front_mut" | "back_mut" | "concat" | "remainder" | "take" | "max" | "min" | "reverse" | "clear"
            | "dedup" | "make_contiguous" | "borrow" | "borrow_mut" | "get" | "into_inner" | "values" | "values_mut"
            | "into_values" | "or_default", 0)
            | ("skip" | "take" | "step_by" | "filter" | "take_while" | "skip_while" | "inspect" | "find" | "rfind"
            | "nth" | "nth_back" | "next_if" | "max_by" | "min_by" | "max_by_key" | "min_by_key" | "windows"
            | "chunks" | "chunks_mut" | "chunks_exact" | "chunks_exact_mut" | "rchunks" | "chunk_by" | "get"
            | "get_mut" | "expect" | "remove" | "swap_remove" | "drain" | "split_off" | "truncate" | "repeat"
            | "sort_by" | "sort_unstable_by" | "sort_by_key" | "sort_unstable_by_key" | "retain" | "retain_mut"
            | "dedup_by" | "rotate_left" | "rotate_right" | "reserve" | "entry" | "and_modify", 1)
            | ("swap" | "copy_within", 2) => Method::Keeping,
            ("split_first" | "split_last" | "split_first_mut" | "split_last_mut" | "as_slices" | "as_chunks", 0)
            | ("split_at" | "split_at_mut" | "split_at_checked" | "get_disjoint_mut", 1)
            | ("select_nth_unstable_by", 2) => Method::Splitting,
            (TASKS | TASKS_OF_SUM, 0)
            | ("with_min_len" | "with_max_len" | "par_sort_by" | "par_sort_unstable_by" | "find_any" | "find_first"
            | "find_last", 1) => Method::Keeping,
            _ if SOURCES.contains(&name) => Method::Keeping,
            ("flat_map_iter", 1) => Method::Mapping,
            ("reduce_with", 1) => Method::Unifying,
            ("enumerate", 0) => Method::Enumerate,
            ("zip" | "zip_eq", 1) => Method::Zip,
            ("map" | "filter_map" | "flat_map" | "map_while" | "find_map" | "for_each" | "try_for_each" | "and_then"
            | "then", 1) => Method::Mapping,
            ("fold" | "try_fold" | "rfold" | "try_rfold" | "scan", 2) => Method::Folding,
            ("reduce" | "chain" | "unwrap_or" | "unwrap_or_else" | "or" | "or_else" | "xor" | "ok_or" | "ok_or_else"
            | "map_err" | "then_some" | "contains" | "starts_with" | "ends_with" | "join", 1)
            | ("map_or" | "map_or_else", 2) => Method::Unifying,
            ("push" | "push_back" | "push_front" | "extend" | "extend_from_slice" | "append" | "fill" | "fill_with"
            | "copy_from_slice" | "clone_from_slice" | "swap_with_slice" | "clone_from" | "insert" | "or_insert"
            | "or_insert_with" | "get_or_insert" | "get_or_insert_with" | "set" | "replace", 1)
            | ("insert" | "resize" | "resize_with" | "splice", 2) => Method::Storing,
            ("sum" | "product" | "collect" | "unzip" | "into" | "try_into" | "parse", 0) | ("partition", 1) => {
                Method::Converting
            }
            _ => Method::Unknown,
        }
    }
}

/// Whether a method with this name gives an iterator, whatever its receiver.
#[rustfmt::skip]
pub fn makes_iterator(name: &str) -> bool {
    matches!(
        name,
        "iter" | "iter_mut" | "into_iter" | "windows" | "chunks" | "chunks_mut" | "chunks_exact" | "chunks_exact_mut"
        | "rchunks" | "chunk_by" | "drain" | "values" | "values_mut" | "into_values" | "keys" | "enumerate" | "rev"
        | "step_by" | "skip" | "cycle" | "peekable" | "filter_map" | "flat_map" | "map_while" | "take_while"
        | "skip_while" | "scan" | "chain" | "lines" | "chars" | "split_whitespace" | "zip_eq" | "with_min_len"
        | "with_max_len" | "flat_map_iter" | TASKS | TASKS_OF_SUM | "outer_iter" | "outer_iter_mut" | "axis_iter"
        | "axis_iter_mut" | "axis_chunks_iter" | "axis_chunks_iter_mut" | "indexed_iter" | "indexed_iter_mut"
    ) || SOURCES.contains(&name)
}

/// Whether a method with this name gives an iterator if its receiver is one.
pub fn keeps_iterator(name: &str) -> bool {
    matches!(name, "map" | "filter" | "take" | "zip" | "copied" | "cloned" | "flatten" | "inspect" | "by_ref" | "clone")
}

/// How many parameters the function has that a method of the standard library takes last.
#[rustfmt::skip]
pub fn callback_arity(name: &str, arguments: usize) -> Option<usize> {
    match (name, arguments) {
        ("map" | "filter_map" | "flat_map" | "map_while" | "find_map" | "for_each" | "try_for_each" | "and_then"
        | "filter" | "any" | "all" | "position" | "is_some_and" | "take_while" | "skip_while" | "mapv" | "mapv_into"
        | "mapv_inplace", 1) | ("map_or" | "map_axis", 2) => Some(1),
        ("reduce" | "max_by" | "min_by" | "sort_by" | "sort_unstable_by", 1)
        | ("reduce_with", 1) | ("fold" | "try_fold" | "rfold" | "reduce" | "select_nth_unstable_by", 2) => Some(2),
        _ => None,
    }
}
