//! The Rust types that name a row, a partition or a member of a list.

use uuid::Uuid;

use crate::{
    encoding::{self, Encoded},
    scalar::{Kind, Scalar, Values},
};

/// Names a row, a partition or a member of a list.
///
/// It is implemented for integers, [`String`], [`Uuid`] and [`bool`], for tuples of up to four of
/// those, which match several columns in order, and for `()`, the partition of a list that has none.
pub trait Key: Parts + Clone + Send + Sync + 'static {}

impl<T: Parts + Clone + Send + Sync + 'static> Key for T {}

/// Seals [`Key`]: other crates cannot name it.
pub trait Parts: Sized {
    fn kinds() -> Vec<Kind>;
    fn push(&self, values: &mut Values);
    fn take(values: &mut impl Iterator<Item = Scalar>) -> Option<Self>;
}

pub(crate) fn values(key: &impl Key) -> Values {
    let mut values = Values::new();
    Parts::push(key, &mut values);
    values
}

pub(crate) fn encode(key: &impl Key) -> Encoded {
    encoding::encode_key(&values(key))
}

macro_rules! single {
    ($($type:ty => $kind:ident),*) => {$(
        impl Parts for $type {
            fn kinds() -> Vec<Kind> {
                vec![Kind::$kind]
            }

            fn push(&self, values: &mut Values) {
                values.push(Scalar::$kind(self.clone().into()));
            }

            fn take(values: &mut impl Iterator<Item = Scalar>) -> Option<Self> {
                match values.next()? {
                    Scalar::$kind(value) => value.try_into().ok(),
                    _ => None,
                }
            }
        }
    )*};
}

single!(i16 => Int, i32 => Int, i64 => Int, u32 => Int, String => Text, Uuid => Uuid, bool => Bool);

macro_rules! tuple {
    ($($part:ident $index:tt),*) => {
        impl<$($part: Parts),*> Parts for ($($part,)*) {
            fn kinds() -> Vec<Kind> {
                <[Vec<Kind>]>::concat(&[$($part::kinds()),*])
            }

            fn push(&self, _values: &mut Values) {
                $(self.$index.push(_values);)*
            }

            fn take(_values: &mut impl Iterator<Item = Scalar>) -> Option<Self> {
                Some(($($part::take(_values)?,)*))
            }
        }
    };
}

tuple!();
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
