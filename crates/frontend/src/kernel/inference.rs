//! The types of values, and what written types add to them. Where the two disagree, the function is no kernel.

use super::emit::Scalar;
use super::shape::Shape;
use super::value::{Access, Container, Len, Storage, Value};
use super::{Lowered, Lowerer, unsupported};
use std::cell::OnceCell;
use std::rc::Rc;

impl Value {
    pub fn shape(&self) -> Shape {
        match self {
            Self::Scalar(Scalar { sort, .. }) => Shape::Scalar(*sort),
            Self::Cell(holder) | Self::Element(holder, _) => Shape::Scalar(holder.sort),
            Self::Record(Some(named), _) => Shape::Named(named.clone()),
            Self::Record(None, fields) => {
                Shape::Record(fields.iter().map(|(member, field)| (member.clone(), field.shape())).collect())
            }
            Self::Choice(choice) => Shape::Named(choice.named.clone()),
            Self::Sequence(sequence) => {
                let extent: Shape = match (sequence.container, &sequence.len) {
                    (Container::Array, Len::Fixed(len)) => Shape::Count(*len),
                    _ => Shape::Inferred,
                };
                Shape::Sequence(sequence.container, Rc::new(extent), Rc::new(sequence.storage.element()))
            }
            Self::Ref(access, inner) => Shape::Pointer(*access, Rc::new(inner.shape())),
            Self::Stored(stored) => stored.shape(),
            Self::Slot(slot) => slot.shape.clone(),
            Self::Closure(_) | Self::Function(_) => Shape::Dynamic,
            Self::Iteration(_) => Shape::Inferred,
            Self::Foreign => Shape::Foreign,
        }
    }
}

impl Storage {
    /// The type of the elements.
    pub fn element(&self) -> Shape {
        match self {
            Self::Scalars(array) => Shape::Scalar(array.sort),
            Self::Records(Some(named), _) | Self::Choices(named, ..) => Shape::Named(named.clone()),
            Self::Records(None, fields) => {
                Shape::Record(fields.iter().map(|(member, field)| (member.clone(), field.element())).collect())
            }
            Self::Arrays(len, inner) => {
                Shape::Sequence(Container::Array, Rc::new(Shape::Count(Scalar::index(*len))), Rc::new(inner.element()))
            }
            Self::Rows(rows) => Shape::unsized_sequence(rows.container, rows.pool.element()),
            Self::Table(table) => table.element.clone(),
            Self::Union(union) => union.shape(),
            Self::Undecided(pending) => pending.decided.get().map_or_else(|| pending.shape.clone(), Self::element),
            Self::Foreign => Shape::Foreign,
        }
    }
}

fn occurs(open: &Rc<OnceCell<Shape>>, shape: &Shape) -> bool {
    match shape.found() {
        Shape::Open(other) => Rc::ptr_eq(open, other),
        Shape::Record(fields) => fields.iter().any(|(_, field)| occurs(open, field)),
        Shape::Named(named) => named.arguments.iter().any(|argument| occurs(open, argument)),
        Shape::Sequence(_, _, inner) | Shape::Pointer(_, inner) | Shape::Wrapped(inner) => occurs(open, inner),
        _ => false,
    }
}

impl Lowerer<'_> {
    /// Whether a value of the type `given` can be one of the type `written`, leaving references and containers aside.
    pub fn agree(&mut self, given: &Shape, written: &Shape) -> bool {
        self.compare_shapes(given, written, false)
    }

    /// Makes the two one type, if they agree.
    pub fn suggest(&mut self, given: &Shape, written: &Shape) -> bool {
        self.agree(given, written) && self.compare_shapes(given, written, true)
    }

    fn compare_shapes(&mut self, given: &Shape, written: &Shape, learns: bool) -> bool {
        match (given.found(), written.found()) {
            _ if self.spend(1).is_err() => false,
            (Shape::Inferred, _) | (_, Shape::Inferred) | (Shape::Open(_), Shape::Wrapped(_)) => true,
            (other, Shape::Open(open)) | (Shape::Open(open), other) => {
                if learns && !occurs(open, other) {
                    open.get_or_init(|| other.clone());
                }
                true
            }
            (Shape::Foreign | Shape::Dynamic, _) | (_, Shape::Dynamic) => true,
            (Shape::Pointer(_, given), Shape::Pointer(_, written)) => self.compare_shapes(given, written, learns),
            (Shape::Pointer(_, given), written) => self.compare_shapes(given, written, learns),
            (given, Shape::Pointer(_, written)) => self.compare_shapes(given, written, learns),
            (Shape::Scalar(given), Shape::Scalar(written)) if learns => self.emit.unify(*given, *written).is_ok(),
            (Shape::Scalar(given), Shape::Scalar(written)) => self.emit.agree(*given, *written),
            (Shape::Count(given), Shape::Count(written)) => {
                given.known().zip(written.known()).is_none_or(|(given, written)| given == written)
            }
            (Shape::Record(given), Shape::Record(written)) if given.len() == written.len() => given
                .iter()
                .zip(written.iter())
                .all(|((_, given), (_, written))| self.compare_shapes(given, written, learns)),
            (Shape::Named(given), Shape::Named(written)) if given.entry == written.entry => {
                let mut pairs = given.arguments.iter().zip(written.arguments.iter());
                pairs.all(|(given, written)| self.compare_shapes(given, written, learns))
            }
            (wrapper @ Shape::Named(given), Shape::Wrapped(inner)) if self.success_of(wrapper).is_some() => {
                self.compare_shapes(&given.arguments[0], inner, learns)
            }
            (Shape::Sequence(_, given_len, given), Shape::Sequence(_, written_len, written)) => {
                self.compare_shapes(given_len, written_len, learns) && self.compare_shapes(given, written, learns)
            }
            _ => false,
        }
    }

    /// Learns from a written type.
    pub fn ascribe(&mut self, value: &Value, written: &Shape) -> Lowered<()> {
        match self.compare_shapes(&value.shape(), written, true) {
            true => Ok(()),
            false if matches!(written.referent(), Shape::Scalar(_)) => unsupported("operands of different types"),
            false => unsupported("a type that kernels do not know"),
        }
    }

    /// The value as one of a written type, after the coercions that Rust makes there.
    pub fn coerce(&mut self, mut value: Value, written: &Shape) -> Lowered<Value> {
        if let Shape::Pointer(access @ (Access::Shared | Access::Exclusive), inner) = written.found()
            && !inner.is_unknown()
            && !matches!(inner.found(), Shape::Pointer(..))
            && matches!(value, Value::Ref(..))
        {
            let mut target: Value = self.target(&value)?;
            while !self.agree(&target.shape(), inner)
                && let Some(behind) = self.overloaded_deref(&target, access.usage())?
            {
                target = self.target(&behind)?;
            }
            value = match (target, inner.found()) {
                (Value::Stored(stored), _) => self.follow(&stored)?.borrowed(*access),
                (Value::Sequence(sequence), Shape::Sequence(Container::Slice, ..)) => {
                    Value::Sequence(self.as_slice(&sequence)).borrowed(*access)
                }
                (target, _) => target.borrowed(*access),
            };
        }
        // What `collect` made without a hint.
        if let (Shape::Pointer(access @ (Access::Boxed | Access::Counted), _), Value::Sequence(_)) =
            (written.found(), &value)
        {
            value = value.borrowed(*access);
        }
        self.ascribe(&value, written).map(|()| value)
    }
}
