//! A kernel as a module: a struct of its inputs, which implements the runtime's `Kernel`.

use super::print::{self, Formals, Printed, name, scalar_type};
use super::{Compiled, access, work};
use adjoin_frontend::kernel::Input;
use adjoin_ir::Kind;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

impl Compiled {
    /// The hidden module that holds the kernel. `runtime` is the path of the runtime crate.
    pub fn module(&self, name: &Ident, runtime: &TokenStream) -> TokenStream {
        let items: TokenStream = self.text().parse().expect("a printed kernel is Rust");
        quote! {
            #[doc(hidden)]
            #[allow(unused, missing_docs, nonstandard_style, unreachable_pub, arithmetic_overflow, unconditional_panic)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
            mod #name {
                use #runtime::kernel::*;
                #items
            }
        }
    }

    /// The items of that module.
    pub fn text(&self) -> String {
        let printed: Printed = print::print(&self.records, &self.vars, self.formals());
        [
            self.inputs_struct(),
            memory_struct(&printed),
            self.kernel_impl(&printed),
            work::print(self),
            self.forward_text(),
        ]
        .join("\n")
    }

    fn formals(&self) -> Formals {
        let mut formals: Formals = Formals { primitives: self.primitives.clone(), ..Formals::default() };
        self.optimized.walk(&mut |statement| _ = formals.forward.insert(statement.var));
        for (input, adjoint) in self.varied_tables() {
            let is_active: String = format!("{}::ACTIVE", parameter(input));
            formals.guards.insert(*adjoint, is_active.clone());
            formals.layouts.insert(input.var, (is_active, format!("{:?}", access::fixed_lengths(&input.origin))));
        }
        formals
    }

    /// The type of an input in a kernel.
    pub(super) fn input_type(&self, input: &Input) -> String {
        if self.is_table(input) { parameter(input) } else { scalar_type(self.kind(input)).to_owned() }
    }

    /// What the type of a table has to implement.
    pub(super) fn bound(&self, input: &Input) -> String {
        match (self.kind(input), input.origin.rank()) {
            (Kind::Float, rank) => format!("{}: Table<S, {rank}>", parameter(input)),
            (kind, rank) => format!("{}: Copy + Fn([usize; {rank}]) -> {}", parameter(input), scalar_type(kind)),
        }
    }

    fn each_table(&self, describe: impl Fn(&Input) -> String) -> String {
        self.inputs.iter().filter(|input| self.is_table(input)).map(|input| describe(input) + ", ").collect()
    }

    /// The inputs in order, and then the layout of each varied table.
    fn inputs_struct(&self) -> String {
        let inputs: String = self.inputs.iter().map(|input| format!("{}, ", self.input_type(input))).collect();
        let (parameters, layouts): (String, usize) = (self.each_table(parameter), self.varied_tables().count());
        format!(
            "pub struct Inputs<'a, S, {parameters}>(pub ({inputs}), pub [Layout<'a>; {layouts}], pub core::marker::PhantomData<S>);"
        )
    }

    fn kernel_impl(&self, printed: &Printed) -> String {
        let (parameters, bounds): (String, String) =
            (self.each_table(parameter), self.each_table(|input| self.bound(input)));
        let inputs: String = self.inputs.iter().map(|input| name(input.var) + ", ").collect();
        let layouts: String = self.varied_tables().map(|(input, _)| name(input.var) + "_layout, ").collect();
        let slices: String = self.varied_tables().map(|(_, adjoint)| format!("mut {}, ", name(*adjoint))).collect();
        let cells = || self.varied_scalars().map(|(_, adjoint)| name(*adjoint));
        let opening: String = cells().map(|cell| format!("let mut {cell}: S = S::constant(-0.0);\n")).collect();
        let closing: String =
            cells().enumerate().map(|(at, cell)| format!("scalars[{at}] = S::constant(0.0) + {cell};\n")).collect();
        let memory: &str = match printed.buffers.len() {
            0 => "",
            _ => "let mut kept = Kept::<Memory<S, N, W>>::take(); let memory: &mut Memory<S, N, W> = &mut kept;",
        };
        let Printed { text, result, has_lanes, .. } = printed;
        let (count, sizes): (usize, String) = (self.varied_tables().count() + 1, work::arguments(self));
        format!(
            "impl<S: Scalar, {bounds}> Kernel<S, {count}> for Inputs<'_, S, {parameters}> {{
                const HAS_LANES: bool = {has_lanes};
                #[inline(always)]
                fn is_tiny(&self) -> bool {{ let ({inputs}) = self.0; is_tiny({sizes}) }}
                #[inline(always)]
                fn run<N: Lanes<Scalar = S>, W: Lanes<Scalar = S>, const GUARDED: bool>(
                    &self,
                    [scalars, {slices}]: [&mut [S]; {count}],
                ) -> Result<S, Halt> {{
                    let (({inputs}), [{layouts}]) = (self.0, self.1);
                    {memory}\n{opening}{text}{closing}Ok({result})
                }}
            }}"
        )
    }
}

/// The name of the type parameter of a table.
pub fn parameter(input: &Input) -> String {
    name(input.var).to_uppercase()
}

fn memory_struct(printed: &Printed) -> String {
    if printed.buffers.is_empty() {
        return String::new();
    }
    let fields: String = printed.buffers.iter().map(|(field, ty)| format!("{field}: Buffer<{ty}>, ")).collect();
    let empty: String = printed.buffers.keys().map(|field| format!("{field}: Buffer::default(), ")).collect();
    format!(
        "struct Memory<S: Scalar, N: Lanes, W: Lanes> {{ {fields}types: core::marker::PhantomData<(S, N, W)> }}
        impl<S: Scalar, N: Lanes, W: Lanes> Default for Memory<S, N, W> {{
            fn default() -> Self {{ Self {{ {empty}types: core::marker::PhantomData }} }}
        }}"
    )
}
