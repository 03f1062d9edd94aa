//! One function, lowered from text, and the term that each pass makes of it.

use adjoin_ad::{Backpropagators, Options};
use adjoin_eval::{Evaluator, Value};
use adjoin_frontend::kernel::{Input, Kernel, Obstacle, Root, Source, lower_function};
use adjoin_ir::{Block, TermId, Terms, Type, Var, print_block, verify};
use syn::visit::{self, Visit};
use syn::{File, ImplItemFn, Item, ItemFn, ItemImpl, Signature};

type Pass = fn(&mut Terms, TermId) -> TermId;

/// A function that is one kernel.
pub struct Subject {
    /// What the frontend made of it.
    pub kernel: Kernel,
}

/// The function after some pass.
pub struct Stage {
    /// What the pass makes.
    pub name: &'static str,
    /// The function as blocks, from boxing on.
    pub block: Option<Block>,
    terms: Terms,
    lambda: TermId,
    /// The positions of the parameters whose gradient it gives.
    active: Vec<usize>,
}

/// What a stage gives.
pub struct Outcome {
    /// The function's value.
    pub value: f64,
    /// The gradient by each active parameter, flat. It is empty before the reverse transform.
    pub gradient: Vec<Vec<f64>>,
}

impl Stage {
    fn of_term(name: &'static str, terms: &Terms, lambda: TermId) -> Self {
        Self { name, block: None, terms: terms.clone(), lambda, active: Vec::new() }
    }

    fn of_block(name: &'static str, terms: &Terms, block: &Block, active: &[usize]) -> Self {
        if let Err(fault) = verify(block, &terms.vars) {
            panic!("{name}: {fault}\n{}", print_block(block, &terms.vars));
        }
        let mut terms: Terms = terms.clone();
        let lambda: TermId = block.to_term(&mut terms);
        Self { name, block: Some(block.clone()), terms, lambda, active: active.to_vec() }
    }

    /// The function as text.
    pub fn printed(&self) -> String {
        match &self.block {
            Some(block) => print_block(block, &self.terms.vars),
            None => adjoin_ir::print_term(&self.terms, self.lambda),
        }
    }
}

impl Subject {
    /// Lowers each function and method of a file, by name. All of the text counts as marked.
    ///
    /// # Errors
    /// If the text is not Rust.
    pub fn lower_all(text: &str) -> syn::Result<Vec<(String, Result<Self, Obstacle>)>> {
        let File { items, .. } = syn::parse_file(text)?;
        let module: Item = syn::parse_quote!(mod file { #(#items)* });
        let mut search: Search = Search { source: Source::around(&module), owner: None, found: Vec::new() };
        search.visit_item(&module);
        Ok(search.found)
    }

    /// Lowers the function of this name, if the evaluator can [`run`](Self::run) it.
    ///
    /// # Panics
    /// If the text is not Rust or has no such function.
    pub fn lower(text: &str, name: &str) -> Result<Self, Obstacle> {
        let mut functions = Self::lower_all(text).expect("the text is Rust").into_iter();
        let subject: Self = functions.find(|(found, _)| found == name).expect("the text has the function").1?;
        if subject.parameters().len() < subject.kernel.roots.len() {
            return Err(Obstacle { what: "a value that only rustc can compute".to_owned(), line: 0 });
        }
        Ok(subject)
    }

    /// The positions of all the parameters.
    pub fn parameters(&self) -> Vec<usize> {
        (0..self.kernel.roots.iter().filter(|root| matches!(root, Root::Parameter(_))).count()).collect()
    }

    /// The function as it was lowered, in ANF1, in ANF2, and boxed.
    pub fn normal_forms(&self) -> Vec<Stage> {
        let terms: &mut Terms = &mut self.kernel.terms.clone();
        let mut lambda: TermId = self.kernel.function;
        let mut stages: Vec<Stage> = vec![Stage::of_term("lowered", terms, lambda)];
        let passes: [(&'static str, Pass); 3] =
            [("ANF1", adjoin_ir::to_anf1), ("ANF2", adjoin_ir::anf1_to_anf2), ("boxed", adjoin_ir::box_assigned)];
        for (name, pass) in passes {
            lambda = pass(terms, lambda);
            stages.push(Stage::of_term(name, terms, lambda));
        }
        stages
    }

    /// The function as blocks, optimized, with backpropagators, reduced, and with records.
    ///
    /// # Panics
    /// If any of them is malformed.
    pub fn passes(&self, active: &[usize], options: Options) -> [Stage; 5] {
        let terms: &mut Terms = &mut self.kernel.terms.clone();
        let inputs: Vec<Var> = self.differentiated(active).map(|(_, input)| input.var).collect();

        let boxed: TermId = adjoin_ir::box_assigned(terms, self.kernel.function);
        let block: Block = Block::from_term(terms, boxed);
        let blocks: Stage = Stage::of_block("nested blocks", terms, &block, &[]);
        let block: Block = adjoin_ad::optimize(block, &inputs, &mut terms.vars, options).0;
        let optimized: Stage = Stage::of_block("optimized", terms, &block, &[]);
        let form: Backpropagators = adjoin_ad::backpropagate(block, &inputs, &mut terms.vars, options);
        let closures: Stage = Stage::of_block("backpropagator closures", terms, &form.function, active);
        let block: Block = adjoin_ad::reduce(form, &mut terms.vars, options);
        let reduced: Stage = Stage::of_block("reduced environments", terms, &block, active);
        let block: Block = adjoin_ad::defunctionalize(block, &terms.vars);
        [blocks, optimized, closures, reduced, Stage::of_block("tape records", terms, &block, active)]
    }

    /// Runs a stage on the function's arguments, which are scalars and slices, nested to any depth.
    ///
    /// # Panics
    /// If it fails, or leaves anything on the tape.
    pub fn run(&self, stage: &Stage, args: &[Value]) -> Outcome {
        let zeros = |position: usize| vec![0.0; args[position].floats().expect("it holds floats").len()];
        let adjoints: Vec<(usize, Value)> = self
            .differentiated(&stage.active)
            .map(|(position, input)| match self.kernel.terms.vars[input.var].ty {
                Type::Table(_) => (position, Value::array(&zeros(position))),
                _ => (position, Value::cell(0.0)),
            })
            .collect();
        let inputs = self.kernel.inputs.iter().map(|input| args[self.position(input)].clone());
        let values: Vec<Value> = inputs.chain(adjoints.iter().map(|(_, adjoint)| adjoint.clone())).collect();

        let mut evaluator: Evaluator = Evaluator::new(&stage.terms);
        let result: Value =
            evaluator.run(stage.lambda, values).unwrap_or_else(|error| panic!("{}: {error}", stage.name));
        assert!(evaluator.tape().is_empty(), "{}: the tape is not empty in the end", stage.name);
        let by = |&position: &usize| match adjoints.iter().find(|(owner, _)| *owner == position) {
            Some((_, adjoint)) => adjoint.floats().expect("an adjoint holds floats"),
            None => zeros(position),
        };
        Outcome { value: result.as_float().expect("it is a float"), gradient: stage.active.iter().map(by).collect() }
    }

    fn position(&self, input: &Input) -> usize {
        match &self.kernel.roots[input.origin.root] {
            Root::Parameter(position) => *position,
            other => unreachable!("`lower` refuses {other:?}"),
        }
    }

    /// The inputs that hold the floats of the `active` parameters, each with its parameter's position.
    fn differentiated(&self, active: &[usize]) -> impl Iterator<Item = (usize, &Input)> {
        let inputs = self.kernel.varied();
        inputs.map(|input| (self.position(input), input)).filter(|(position, _)| active.contains(position))
    }
}

struct Search<'a> {
    source: Source<'a>,
    owner: Option<&'a ItemImpl>,
    found: Vec<(String, Result<Subject, Obstacle>)>,
}

impl Search<'_> {
    fn add(&mut self, owner: Option<&ItemImpl>, signature: &Signature, body: &syn::Block) {
        let kernel: Result<Kernel, Obstacle> = lower_function(&self.source, owner, signature, body);
        self.found.push((signature.ident.to_string(), kernel.map(|kernel| Subject { kernel })));
    }
}

impl<'a> Visit<'a> for Search<'a> {
    fn visit_item_fn(&mut self, function: &'a ItemFn) {
        self.add(None, &function.sig, &function.block);
    }

    fn visit_item_impl(&mut self, block: &'a ItemImpl) {
        self.owner = Some(block);
        visit::visit_item_impl(self, block);
    }

    fn visit_impl_item_fn(&mut self, method: &'a ImplItemFn) {
        self.add(self.owner, &method.sig, &method.block);
    }
}
