//! What the methods of an [`interface!`](crate::interface) may take and return.

use crate::Slice;
use bytemuck::Pod;
use std::{ffi::c_void, ptr};

/// A method's argument: a number, `bool`, `&str`, or a shared or mutable borrow of [`Pod`] data or of a slice of it.
///
/// # Safety
/// `Raw` has a C layout, `from_raw` undoes `into_raw`, and a type with the same `SHAPE` can stand in for this one.
pub unsafe trait Argument {
    /// The form in which it crosses the ABI.
    type Raw;
    /// What the callee gets: this type, borrowed for no longer than the call.
    type During<'call>;
    /// Tells apart the types that cannot be passed for one another.
    const SHAPE: u64;

    /// The caller's side.
    fn into_raw(self) -> Self::Raw;

    /// The callee's side, which cannot outlive `call`.
    ///
    /// # Safety
    /// `raw` stands for a value of this type that is valid for as long as `call` is borrowed.
    unsafe fn from_raw(raw: Self::Raw, call: &()) -> Self::During<'_>;
}

/// Elements and their number, laid out as a [`Slice`].
#[repr(C)]
pub struct RawSlice {
    data: *mut c_void,
    len: usize,
}

impl RawSlice {
    /// C gives null for no elements, which a Rust slice may not have.
    fn typed<T>(self) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(if self.len == 0 { ptr::dangling_mut() } else { self.data.cast() }, self.len)
    }
}

/// One number for several shapes, in order.
#[doc(hidden)]
pub const fn digest(shapes: &[u64]) -> u64 {
    match shapes {
        [] => 0,
        [first, rest @ ..] => {
            (digest(rest).rotate_left(29) ^ *first).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        }
    }
}

macro_rules! arguments {
    ($($kind:literal <$($generic:ident)?> $type:ty, $during:ty as $raw:ty: |$value:ident| $lower:expr, $lift:expr;)*) => {$(
        // SAFETY: a number or a pointer, with a length where it needs one, that is turned back into the same type.
        unsafe impl<$($generic: Pod)?> Argument for $type {
            type Raw = $raw;
            type During<'call> = $during;
            const SHAPE: u64 = digest(&[
                $kind,
                $(size_of::<$generic>() as u64, align_of::<$generic>() as u64)?
            ]);

            fn into_raw(self) -> $raw {
                let $value = self;
                $lower
            }

            #[allow(unused_unsafe)]
            unsafe fn from_raw($value: $raw, _: &()) -> Self::During<'_> {
                // SAFETY: the caller's promise.
                unsafe { $lift }
            }
        }
    )*};
    ($($kind:literal: $type:ty),*) => { arguments!($($kind <> $type, $type as $type: |value| value, value;)*); };
}

// The numbers go into shapes, which plugins of other releases compare, so they never change.
arguments!(1: bool, 2: u8, 3: u16, 4: u32, 5: u64, 6: i8, 7: i16, 8: i32, 9: i64, 10: f32, 11: f64);
arguments! {
    12 <T> &T, &'call T as *const T: |value| ptr::from_ref(value), &*value;
    13 <T> &mut T, &'call mut T as *mut T: |value| ptr::from_mut(value), &mut *value;
    14 <T> &[T], &'call [T] as RawSlice: |value| RawSlice { data: value.as_ptr().cast_mut().cast(), len: value.len() }, &*value.typed();
    15 <T> &mut [T], &'call mut [T] as RawSlice: |value| RawSlice { data: value.as_mut_ptr().cast(), len: value.len() }, &mut *value.typed();
    16 <> &str, &'call str as RawSlice: |value| value.as_bytes().into_raw(), crate::memory::valid_text(&*value.typed());
}

/// A method's result: nothing, `bool`, a `String`, or [`Pod`] data or a `Vec` of it. It crosses the ABI as bytes.
///
/// `Kind` is always inferred. It keeps `Pod` data apart from the rest, which the compiler cannot know not to be `Pod`.
pub trait Answer<Kind = ()>: Sized {
    /// The callee's side.
    fn as_bytes(&self) -> &[u8];

    /// The caller's side. `None` if the bytes are not a value of this type.
    fn from_bytes(bytes: &[u8]) -> Option<Self>;
}

/// The kind of an [`Answer`] that is [`Pod`].
pub enum PodKind {}

impl<T: Pod> Answer<PodKind> for T {
    fn as_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        // A caller that wants no result takes any.
        if size_of::<T>() == 0 { Some(T::zeroed()) } else { bytemuck::try_pod_read_unaligned(bytes).ok() }
    }
}

impl<T: Pod> Answer for Vec<T> {
    fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.chunks(size_of::<T>().max(1)).map(T::from_bytes).collect()
    }
}

impl Answer for String {
    fn as_bytes(&self) -> &[u8] {
        self.as_bytes()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        str::from_utf8(bytes).ok().map(str::to_owned)
    }
}

impl Answer for bool {
    fn as_bytes(&self) -> &[u8] {
        if *self { &[1] } else { &[0] }
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        u8::from_bytes(bytes).map(|byte| byte != 0)
    }
}

const _: () = assert!(size_of::<RawSlice>() == size_of::<Slice<'_, u8>>());

/// Declares a `repr(C)` struct that is [`Pod`], so that an [`interface!`](crate::interface) can pass it. It is
/// `#[derive(Pod)]` without the time that a procedural macro takes to build.
///
/// ```
/// rhi_abi::plain! { struct Pair { small: u8, gap: [u8; 3], large: u32 } }
/// ```
///
/// It does not compile if there is padding, or a field that is not `Pod`:
///
/// ```compile_fail,E0080
/// rhi_abi::plain! { struct Pair { small: u8, large: u32 } }
/// ```
///
/// ```compile_fail,E0277
/// rhi_abi::plain! { struct Flag { on: bool } }
/// ```
///
/// Nor if an attribute makes the struct other than it is written:
///
/// ```compile_fail,E0026
/// rhi_abi::plain! { struct Pair { small: u8, #[cfg(any())] gap: [u8; 3], large: u32 } }
/// ```
///
/// ```compile_fail,E0277
/// #[derive(Clone, Copy)]
/// struct Flag { on: bool }
/// rhi_abi::plain! { #[cfg(any())] struct Flag { on: u8 } }
/// ```
#[macro_export]
macro_rules! plain {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy)]
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type,)*
        }

        // These look at the struct that came out, since attributes may have changed what went in.
        const _: () = {
            let _has_these_fields_and_no_others = |$name { $($field: _),* }| ();
            let filled = 0 $(+ $crate::sdk::pod_field_size(|value: $name| value.$field))*;
            ::core::assert!(::core::mem::size_of::<$name>() == filled, "a plain struct has no padding");
        };

        // SAFETY: the checks above show that every field is `Pod` and that there is no padding.
        unsafe impl $crate::bytemuck::Pod for $name {}
        // SAFETY: as for `Pod`.
        unsafe impl $crate::bytemuck::Zeroable for $name {}
    };
}

#[doc(hidden)]
pub const fn pod_field_size<Struct, Field: Pod>(_: fn(Struct) -> Field) -> usize {
    size_of::<Field>()
}
