// `Option`, `Result` and `Ordering`.
//
// The files of the prelude are not compiled. They are lowered, which looks at no bound and lets a closure that has
// state be called through any name. So they write no bounds, and leave out the types that say nothing.

use Option::{None, Some};
use Result::{Err, Ok};

#[derive(Clone, Default, PartialEq)]
enum Option<T> {
    #[default]
    None,
    Some(T),
}

impl<T> Option<T> {
    fn from_output(value: T) -> Self {
        Some(value)
    }
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }
    fn is_none(&self) -> bool {
        matches!(self, None)
    }
    fn is_some_and(self, test: _) -> bool {
        self.map_or(false, test)
    }
    fn is_none_or(self, test: _) -> bool {
        self.map_or(true, test)
    }
    fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }
    fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }
    fn as_deref(&self) -> Option<_> {
        if let Some(value) = self { Some(&**value) } else { None }
    }
    fn as_deref_mut(&mut self) -> Option<_> {
        if let Some(value) = self { Some(&mut **value) } else { None }
    }
    fn iter(&self) -> _ {
        self.into_iter()
    }
    fn iter_mut(&mut self) -> _ {
        self.into_iter()
    }
    fn copied(self) -> Option<_> {
        Some(*self?)
    }
    fn cloned(self) -> Option<_> {
        Some(self?.clone())
    }
    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }
    fn unwrap_or_else(self, make: _) -> T {
        if let Some(value) = self { value } else { make() }
    }
    fn unwrap_or_default(self) -> T {
        if let Some(value) = self { value } else { T::default() }
    }
    fn map<U>(self, function: _) -> Option<U> {
        if let Some(value) = self { Some(function(value)) } else { None }
    }
    fn map_or<U>(self, default: U, function: _) -> U {
        if let Some(value) = self { function(value) } else { default }
    }
    fn map_or_else<U>(self, make: _, function: _) -> U {
        if let Some(value) = self { function(value) } else { make() }
    }
    fn ok_or<E>(self, error: E) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error) }
    }
    fn ok_or_else<E>(self, make: _) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(make()) }
    }
    fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }
    fn and_then<U>(self, function: _) -> Option<U> {
        if let Some(value) = self { function(value) } else { None }
    }
    fn filter(self, test: _) -> Self {
        match self {
            Some(value) if test(&value) => Some(value),
            _ => None,
        }
    }
    fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }
    fn or_else(self, make: _) -> Self {
        if self.is_some() { self } else { make() }
    }
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        Some((self?, other?))
    }
    fn flatten(self) -> T {
        self?
    }
    fn unzip(self) -> (Option<_>, Option<_>) {
        if let Some((first, second)) = self { (Some(first), Some(second)) } else { (None, None) }
    }
    fn transpose(self) -> Result<Option<_>, _> {
        if let Some(outcome) = self { outcome.map(Some) } else { Ok(None) }
    }
    fn take(&mut self) -> Self {
        std::mem::replace(self, None)
    }
    fn replace(&mut self, value: T) -> Self {
        std::mem::replace(self, Some(value))
    }
    fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }
    fn get_or_insert_with(&mut self, make: _) -> &mut T {
        if self.is_none() {
            *self = Some(make());
        }
        self.as_mut().unwrap()
    }
}

#[derive(Clone, PartialEq)]
enum Result<T, E> {
    Ok(T),
    Err(E),
}

impl<T, E> Result<T, E> {
    fn from_output(value: T) -> Self {
        Ok(value)
    }
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }
    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }
    fn is_ok_and(self, test: _) -> bool {
        self.map_or(false, test)
    }
    fn ok(self) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }
    fn err(self) -> Option<E> {
        if let Err(error) = self { Some(error) } else { None }
    }
    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }
    fn map<U>(self, function: _) -> Result<U, E> {
        self.and_then(|value| Ok(function(value)))
    }
    fn map_err<F>(self, function: _) -> Result<T, F> {
        self.or_else(|error| Err(function(error)))
    }
    fn map_or<U>(self, default: U, function: _) -> U {
        if let Ok(value) = self { function(value) } else { default }
    }
    fn map_or_else<U>(self, recover: _, function: _) -> U {
        match self {
            Ok(value) => function(value),
            Err(error) => recover(error),
        }
    }
    fn and_then<U>(self, function: _) -> Result<U, E> {
        match self {
            Ok(value) => function(value),
            Err(error) => Err(error),
        }
    }
    fn or_else<F>(self, recover: _) -> Result<T, F> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => recover(error),
        }
    }
    fn unwrap_or(self, default: T) -> T {
        if let Ok(value) = self { value } else { default }
    }
    fn unwrap_or_else(self, recover: _) -> T {
        match self {
            Ok(value) => value,
            Err(error) => recover(error),
        }
    }
    fn unwrap_or_default(self) -> T {
        if let Ok(value) = self { value } else { T::default() }
    }
}

// The casts keep these to numbers. Any other type has a `Sum` of its own.

impl<T> Sum for Option<T> {
    fn sum(items: _) -> Self {
        items.try_fold(0 as T, |total, item| Some(total + item?))
    }
    fn product(items: _) -> Self {
        items.try_fold(1 as T, |total, item| Some(total * item?))
    }
}

impl<T, E> Sum for Result<T, E> {
    fn sum(items: _) -> Self {
        items.try_fold(0 as T, |total, item| Ok(total + item?))
    }
    fn product(items: _) -> Self {
        items.try_fold(1 as T, |total, item| Ok(total * item?))
    }
}

impl<T> FromIterator for Option<T> {
    fn from_iter(items: _) -> Self {
        let mut values = Vec::new();
        for item in items {
            values.push(item?);
        }
        Some(values.into_iter().collect())
    }
}

impl<T, E> FromIterator for Result<T, E> {
    fn from_iter(items: _) -> Self {
        let mut values = Vec::new();
        for item in items {
            values.push(item?);
        }
        Ok(values.into_iter().collect())
    }
}

#[derive(Clone, PartialEq, PartialOrd)]
enum Ordering {
    Less = -1,
    Equal,
    Greater,
}

impl Ordering {
    fn is_lt(self) -> bool {
        self == Self::Less
    }
    fn is_le(self) -> bool {
        self != Self::Greater
    }
    fn is_eq(self) -> bool {
        self == Self::Equal
    }
    fn is_ne(self) -> bool {
        self != Self::Equal
    }
    fn is_ge(self) -> bool {
        self != Self::Less
    }
    fn is_gt(self) -> bool {
        self == Self::Greater
    }
    fn reverse(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::Equal => self,
            Self::Greater => Self::Less,
        }
    }
    fn then(self, other: Self) -> Self {
        if self.is_eq() { other } else { self }
    }
    fn then_with(self, other: _) -> Self {
        if self.is_eq() { other() } else { self }
    }
}

#[derive(Clone, PartialEq)]
struct Reverse<T>(T);

impl<T> Ord for Reverse<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        other.0.partial_cmp(&self.0)
    }
}

trait Ord {
    fn max(self, other: Self) -> Self {
        if other < self { self } else { other }
    }
    fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}

mod cmp {
    fn max<T>(left: T, right: T) -> T {
        left.max(right)
    }
    fn min<T>(left: T, right: T) -> T {
        left.min(right)
    }
}

mod slice {
    fn from_ref<T>(value: &T) -> &[T] {
        &[intrinsic::read(value)]
    }
}

mod convert {
    fn identity<T>(value: T) -> T {
        value
    }
}

/// What an `impl Into<T>` has been turned into.
struct Converted<T>(T);

impl<T> Converted<T> {
    fn into(self) -> T {
        self.0
    }
}

#[derive(Clone, Default)]
struct PhantomData<T>;

/// The number of a literal. It also stands for `str`.
#[derive(Clone, PartialEq)]
struct String(usize);

impl String {
    fn new() -> Self {
        ""
    }
    fn as_str(&self) -> Self {
        *self
    }
    fn to_string(&self) -> Self {
        *self
    }
}

#[derive(Clone, PartialEq, PartialOrd)]
struct Char(u32);
