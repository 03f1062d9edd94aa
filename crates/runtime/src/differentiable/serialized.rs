//! Serializes a field of a derived gradient if its type allows. rustc prefers an inherent function to a trait's.

use serde::de::{self, DeserializeOwned};
use serde::{Deserializer, Serialize, Serializer, ser};
use std::any::type_name;
use std::marker::PhantomData;

/// What serde calls for a field of this type.
pub struct Serialized<Field>(PhantomData<Field>);

impl<Field: Serialize> Serialized<Field> {
    /// Serializes the field.
    pub fn serialize<Format: Serializer>(field: &Field, format: Format) -> Result<Format::Ok, Format::Error> {
        field.serialize(format)
    }
}

impl<Field: DeserializeOwned> Serialized<Field> {
    /// Deserializes the field.
    pub fn deserialize<'de, Format: Deserializer<'de>>(format: Format) -> Result<Field, Format::Error> {
        Field::deserialize(format)
    }
}

/// The answers for a field that serde does not know.
pub trait Unserializable<Field> {
    /// An error.
    fn serialize<Format: Serializer>(_: &Field, _: Format) -> Result<Format::Ok, Format::Error> {
        Err(ser::Error::custom(format_args!("adjoin: `{}` does not implement `Serialize`", type_name::<Field>())))
    }

    /// An error.
    fn deserialize<'de, Format: Deserializer<'de>>(_: Format) -> Result<Field, Format::Error> {
        Err(de::Error::custom(format_args!("adjoin: `{}` does not implement `Deserialize`", type_name::<Field>())))
    }
}

impl<Field> Unserializable<Field> for Serialized<Field> {}
