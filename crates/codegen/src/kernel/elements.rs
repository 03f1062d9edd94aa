//! Makes inputs of their own of the elements of an array that is read only at constant indices. Their adjoints then
//! stay in registers, and entering the kernel takes no pass over a table.

use adjoin_frontend::kernel::{Input, Origin, Step};
use adjoin_ir::{Block, Op, Statement, Type, Var, VarInfo, Vars};
use std::collections::{BTreeMap, BTreeSet};

/// The most elements of one array to name.
const MOST: usize = 64;

/// Rewrites the function, and adds the elements to `inputs`, and to `active` if their array is there.
pub fn separate(function: &mut Block, inputs: &mut Vec<Input>, active: &mut Vec<Var>, vars: &mut Vars) {
    let tables: BTreeMap<Var, Input> =
        inputs.iter().filter(|input| input.origin.rank() > 0).map(|input| (input.var, input.clone())).collect();
    let mut reads: BTreeMap<Var, Option<BTreeSet<Vec<i128>>>> = BTreeMap::new();
    function.walk(&mut |statement| {
        for table in statement.operands().filter(|table| tables.contains_key(table)) {
            let read: Option<Vec<i128>> =
                indices(statement).filter(|indices| element(&tables[&table].origin, indices).is_some());
            let known = reads.entry(table).or_insert(Some(BTreeSet::new()));
            *known = known.take().zip(read).map(|(mut known, read)| (known.insert(read), known).1);
        }
    });
    let mut elements: BTreeMap<(Var, Vec<i128>), Var> = BTreeMap::new();
    for (table, reads) in reads {
        for read in reads.filter(|reads| reads.len() <= MOST).unwrap_or_default() {
            let var: Var = vars.insert(VarInfo { name: String::new(), ty: Type::Value(vars[table].ty.kind()) });
            inputs.extend(element(&tables[&table].origin, &read).map(|origin| Input { var, origin, ..tables[&table] }));
            active.extend(Some(var).filter(|_| active.contains(&table)));
            elements.insert((table, read), var);
        }
    }
    replace(function, &elements);
}

fn indices(load: &Statement) -> Option<Vec<i128>> {
    load.args[1..].iter().map(|index| index.int().filter(|_| load.op == Op::Load)).collect()
}

/// The way to one element, if the types say that it exists.
fn element(table: &Origin, indices: &[i128]) -> Option<Origin> {
    let mut indices = indices.iter().map(|&index| index as usize);
    let step = |step: &Step| match step {
        Step::Index(len) => indices.next().filter(|&index| len.is_some_and(|len| index < len)).map(Step::At),
        other => Some(other.clone()),
    };
    Some(Origin { root: table.root, path: table.path.iter().map(step).collect::<Option<_>>()? })
}

fn replace(block: &mut Block, elements: &BTreeMap<(Var, Vec<i128>), Var>) {
    for statement in &mut block.statements {
        if statement.op == Op::Load
            && let Some(&var) = indices(statement).and_then(|read| elements.get(&(statement.target(), read)))
        {
            (statement.op, statement.args) = (Op::Copy, vec![var.into()]);
        }
        statement.blocks.iter_mut().for_each(|inner| replace(inner, elements));
    }
}
