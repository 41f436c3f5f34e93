//! The small `Copy` values by which declarations are read.

/// Defines a `Copy` handle whose type parameters say what its declaration takes and gives.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident<$input:ident, $output:ident>) => {
        $(#[$doc])*
        pub struct $name<$input, $output> {
            pub(crate) index: usize,
            types: std::marker::PhantomData<fn($input) -> $output>,
        }

        impl<$input, $output> $name<$input, $output> {
            pub(crate) fn at(index: usize) -> Self {
                Self { index, types: std::marker::PhantomData }
            }
        }

        impl<$input, $output> $name<$input, $output> {
            /// Tells it from the catalog's other declarations of its kind, whatever their types.
            pub fn id(self) -> usize {
                self.index
            }
        }

        impl<$input, $output> Clone for $name<$input, $output> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$input, $output> Copy for $name<$input, $output> {}

        impl<$input, $output> std::fmt::Debug for $name<$input, $output> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.index).finish()
            }
        }
    };
}

handle! {
    /// Cached values of type `V`, one for each key `K`. Read them with [`Loader::load`](crate::Loader::load).
    Rows<K, V>
}

handle! {
    /// An ordered list of ids `K` for each partition `P`. Read it with [`Loader::page`](crate::Loader::page).
    List<P, K>
}

handle! {
    /// Cached results `V` of a function of `A`. Call it with [`Loader::call`](crate::Loader::call).
    Function<A, V>
}
