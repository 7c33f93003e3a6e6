//! The shapes that every ABI type takes.

/// An integer newtype that reads like an enum, and stays sound when the other side knows more values.
macro_rules! abi_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $value:literal,)* }) => {
        $(#[$meta])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        #[allow(non_upper_case_globals)]
        impl $name {
            $($(#[$variant_meta])* pub const $variant: Self = Self($value);)*

            /// Every value that this release knows.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The value with this number, if this release knows it.
            pub const fn from_raw(raw: u32) -> Option<Self> {
                match raw {
                    $($value => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The number that crosses the ABI.
            pub const fn raw(self) -> u32 {
                self.0
            }

            /// The value's name as written in Rust.
            pub const fn name(self) -> &'static str {
                match self.0 {
                    $($value => stringify!($variant),)*
                    _ => "Unknown",
                }
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match Self::from_raw(self.0) {
                    Some(_) => f.pad(self.name()),
                    None => write!(f, "{}({})", stringify!($name), self.0),
                }
            }
        }

        // SAFETY: a transparent `u32`, and no method relies on the value being a known one.
        unsafe impl bytemuck::Pod for $name {}
        // SAFETY: as for `Pod`.
        unsafe impl bytemuck::Zeroable for $name {}
    };
}

/// A set of bits with the layout of its integer.
macro_rules! abi_flags {
    ($(#[$meta:meta])* $name:ident: $bits:ty { $($flags:tt)* }) => {
        bitflags::bitflags! {
            $(#[$meta])*
            #[repr(transparent)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name: $bits { $($flags)* }
        }
    };
}

/// Refuses a struct that may grow and ends in padding. A field appended there would not change the size, so the reader
/// would take an older release's garbage for it.
macro_rules! ends_in_a_field {
    ($name:ident $(<$life:lifetime>)? { $($field:ident: $type:ty,)* }) => {
        impl $(<$life>)? $name $(<$life>)? {
            const FIELD_ENDS: &'static [usize] = &[$(core::mem::offset_of!(Self, $field) + size_of::<$type>()),*];
        }

        const _: () = assert!(
            *$name::FIELD_ENDS.last().unwrap() == size_of::<$name>() || size_of::<usize>() != 8,
            concat!("`", stringify!($name), "` ends in padding; fill it with a `Padding` field"),
        );
    };
}

/// An element of an `Array`, which grows by its stride. Every field's type must be valid when zeroed.
macro_rules! abi_element {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        ends_in_a_field!($name { $($field: $type,)* });
    };
}

/// A table or descriptor that starts with its size. Every field's type must be valid when zeroed.
macro_rules! abi_struct {
    ($(#[$meta:meta])* $name:ident $(<$life:lifetime>)? { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        pub struct $name $(<$life>)? {
            /// The size of this struct in the release that filled it in.
            pub struct_size: u32,
            $($(#[$field_meta])* pub $field: $type,)*
        }

        ends_in_a_field!($name $(<$life>)? { $($field: $type,)* });

        impl $(<$life>)? Default for $name $(<$life>)? {
            fn default() -> Self {
                Self { struct_size: size_of::<Self>() as u32, $($field: Default::default(),)* }
            }
        }

        // SAFETY: `repr(C)` with the size first, and the macro is used only with fields that are valid when zeroed.
        unsafe impl $(<$life>)? $crate::Growable for $name $(<$life>)? {}
    };
}

/// A struct that never changes, has no padding, and so may stand in the command stream.
macro_rules! plain_struct {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? }) => {
        $crate::plain! {
            $(#[$meta])*
            #[derive(Debug, Default, PartialEq)]
            pub struct $name {
                $($(#[$field_meta])* pub $field: $type,)*
            }
        }
    };
}
