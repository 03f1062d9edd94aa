//! The table, printed row by row as Markdown.

const OPERATORS: [&str; 9] =
    ["grad_into", "grad", "vjp", "jvp", "hvp", "jacobian", "hessian", "sparse, given", "sparse, detected"];

/// One function at one size. Times are in nanoseconds.
pub struct Row {
    pub name: String,
    plain: f64,
    cells: Vec<(&'static str, f64)>,
}

impl Row {
    /// The time of an operator over that of the plain function, if it was timed.
    pub fn ratio(&self, operator: &str) -> Option<f64> {
        self.cells.iter().find(|(name, _)| *name == operator).map(|(_, time)| time / self.plain)
    }
}

pub struct Report {
    filters: Vec<String>,
    rows: Vec<Row>,
}

impl Report {
    pub fn start(filters: Vec<String>) -> Report {
        println!("| function | plain, µs | {} |\n|---|--:|{}", OPERATORS.join(" | "), "--:|".repeat(OPERATORS.len()));
        Report { filters, rows: Vec::new() }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    pub fn add(&mut self, name: String, plain: f64, cells: Vec<(&'static str, f64)>) {
        let row: Row = Row { name, plain, cells };
        let ratios = OPERATORS.map(|operator| row.ratio(operator).map_or(String::new(), |ratio| format!("{ratio:.2}")));
        println!("| {} | {:.4} | {} |", row.name, row.plain / 1e3, ratios.join(" | "));
        self.rows.push(row);
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }
}

/// Adds a row with a cell for each operator that is listed. `$direction` has the type and shape of the gradient.
macro_rules! row {
    ($report:ident, $name:expr, $function:tt $arguments:tt, $direction:expr, [$($operator:ident $(($pattern:expr))?),*]) => {{
        let name: String = $name.to_string();
        if $report.wants(&name) {
            let direction = $direction;
            let cells = vec![$(row!(@cell $operator $function $arguments direction $(, $pattern)?)),*];
            $report.add(name, row!(@plain $function $arguments), cells);
        }
    }};
    (@plain ($($function:tt)*) $arguments:tt) => { row!(@time ($($function)*), $arguments) };
    (@cell grad_into $function:tt $arguments:tt $direction:ident) => {{
        let mut gradient = $direction.clone();
        ("grad_into", row!(@time adjoin::grad_into! $function, $arguments, &mut gradient))
    }};
    (@cell vjp $function:tt $arguments:tt $direction:ident, $written_out:expr) => {
        ("vjp", row!(@time $written_out, $arguments))
    };
    (@cell vjp $function:tt ($($argument:expr),*) $direction:ident) => {
        ("vjp", $crate::timing::best_time(|| {
            let (value, back) = adjoin::vjp! $function($(std::hint::black_box($argument)),*);
            back(value)
        }))
    };
    (@cell jvp $function:tt $arguments:tt $direction:ident) => {
        ("jvp", row!(@time adjoin::jvp! $function, $arguments, &$direction))
    };
    (@cell hvp $function:tt $arguments:tt $direction:ident) => {
        ("hvp", row!(@time adjoin::hvp! $function, $arguments, &$direction))
    };
    (@cell given $function:tt $arguments:tt $direction:ident, $pattern:expr) => {
        ("sparse, given", row!(@time adjoin::sparse_jacobian! $function, $arguments, $pattern))
    };
    (@cell detected $function:tt $arguments:tt $direction:ident) => {
        ("sparse, detected", row!(@time adjoin::sparse_jacobian! $function, $arguments, adjoin::Detect))
    };
    (@cell $operator:ident $function:tt $arguments:tt $direction:ident) => {
        (stringify!($operator), row!(@time adjoin::$operator! $function, $arguments))
    };
    (@time $callee:expr, ($($argument:expr),*) $(, $last:expr)?) => {
        $crate::timing::best_time(|| $callee($(std::hint::black_box($argument),)* $($last)?))
    };
}
pub(crate) use row;
