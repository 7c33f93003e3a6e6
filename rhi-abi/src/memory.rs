//! Borrowed memory as it crosses the ABI.

use std::{ffi::c_void, fmt, hash, marker::PhantomData, mem::MaybeUninit, ptr, slice};

/// A struct that may be longer or shorter on the other side of the ABI.
///
/// # Safety
/// The type is `repr(C)`, its first field is its size as a `u32`, and every field is valid when zeroed.
pub unsafe trait Growable: Copy {
    /// Copies the other side's struct, with zeroes for the fields that it lacks.
    ///
    /// # Safety
    /// `source` points to some release's form of this struct, as long as its first field says.
    unsafe fn read_from(source: *const Self) -> Self {
        // SAFETY: the caller vouches for the size field and for that many bytes.
        unsafe { zero_extended(source.cast(), source.cast::<u32>().read() as usize) }
    }

    /// Fills in as much of the other side's struct as both sides know, and leaves its size as it is.
    ///
    /// # Safety
    /// `target` points to some release's form of this struct, writable for as long as its first field says.
    unsafe fn write_to(&self, target: *mut Self) {
        // SAFETY: the caller vouches for the size field, and no more than that many bytes are written.
        unsafe {
            let size = target.cast::<u32>().read();
            let shared = size_of::<Self>().min(size as usize);
            ptr::copy_nonoverlapping(ptr::from_ref(self).cast::<u8>(), target.cast(), shared);
            target.cast::<u32>().write(size);
        }
    }
}

/// # Safety
/// `source` is readable for `size` bytes, which are a prefix or an extension of a valid `T`; if a prefix, the fields
/// that follow are valid when zeroed.
#[inline(always)]
unsafe fn zero_extended<T>(source: *const u8, size: usize) -> T {
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: no more is copied than either side holds, and the caller vouches for the result.
    unsafe {
        // The usual case has a constant size, which takes no call.
        if size >= size_of::<T>() {
            return source.cast::<T>().read_unaligned();
        }
        ptr::copy_nonoverlapping(source, value.as_mut_ptr().cast(), size);
        value.assume_init()
    }
}

/// Bytes that fill a struct up to its size, so that the next release's fields begin past them. They stay padding for
/// good, since the other side may leave garbage there. All values are equal.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Padding<const BYTES: usize>(MaybeUninit<[u8; BYTES]>);

impl<const BYTES: usize> Default for Padding<BYTES> {
    fn default() -> Self {
        Self(MaybeUninit::zeroed())
    }
}

impl<const BYTES: usize> PartialEq for Padding<BYTES> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const BYTES: usize> Eq for Padding<BYTES> {}

impl<const BYTES: usize> hash::Hash for Padding<BYTES> {
    fn hash<H: hash::Hasher>(&self, _: &mut H) {}
}

impl<const BYTES: usize> fmt::Debug for Padding<BYTES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}

/// A plugin's own object. Only that plugin knows what the bits mean; null is no object.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle(pub *mut c_void);

// SAFETY: a handle is only passed around; the functions that take one are `unsafe` and accept any thread.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    /// No object.
    pub const NULL: Self = Self(ptr::null_mut());

    /// Whether this is no object.
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}

/// Borrowed elements that never grow. The pointer may be null when the length is zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    data: *const T,
    len: usize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it is a shared borrow of `[T]`.
unsafe impl<T: Sync> Send for Slice<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Slice<'_, T> {}

impl<'a, T> Slice<'a, T> {
    /// Borrows `elements`.
    pub const fn new(elements: &'a [T]) -> Self {
        Self { data: elements.as_ptr(), len: elements.len(), borrow: PhantomData }
    }

    /// The elements.
    #[inline]
    pub fn get(&self) -> &'a [T] {
        if self.len == 0 {
            return &[];
        }
        // SAFETY: made by `new`, or by the other side of the ABI, which promises the same.
        unsafe { slice::from_raw_parts(self.data, self.len) }
    }
}

impl<T> Default for Slice<'_, T> {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl<'a, T> From<&'a [T]> for Slice<'a, T> {
    fn from(elements: &'a [T]) -> Self {
        Self::new(elements)
    }
}

impl<T> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{} elements]", self.len)
    }
}

/// Borrowed UTF-8 text. It has no terminator, and may hold any character, NUL included.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Str<'a>(Slice<'a, u8>);

impl<'a> Str<'a> {
    /// Borrows `text`.
    pub const fn new(text: &'a str) -> Self {
        Self(Slice::new(text.as_bytes()))
    }

    /// The text, up to its first byte that is not UTF-8.
    pub fn get(&self) -> &'a str {
        valid_text(self.0.get())
    }
}

pub(crate) fn valid_text(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

impl<'a> From<&'a str> for Str<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

impl fmt::Debug for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// Borrowed elements that may grow: the stride is their size in the release that made the array.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Array<'a, T> {
    data: *const T,
    len: usize,
    stride: usize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it is a shared borrow of `[T]`.
unsafe impl<T: Sync> Send for Array<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Array<'_, T> {}

impl<'a, T: Copy> Array<'a, T> {
    /// Borrows `elements`.
    pub const fn new(elements: &'a [T]) -> Self {
        Self { data: elements.as_ptr(), len: elements.len(), stride: size_of::<T>(), borrow: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Copies of the elements, with zeroes for the fields that the other side lacks.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + Clone + use<'a, T> {
        let Self { data, stride, .. } = *self;
        // SAFETY: made by `new`, or by the other side of the ABI, which promises `len` elements `stride` apart.
        (0..self.len).map(move |index| unsafe { zero_extended(data.cast::<u8>().add(index * stride), stride) })
    }

    /// Up to `count` elements from `first` on.
    pub fn part(&self, first: usize, count: usize) -> Self {
        let first = first.min(self.len);
        Self { data: self.data.wrapping_byte_add(first * self.stride), len: count.min(self.len - first), ..*self }
    }
}

impl<T: Copy> Default for Array<'_, T> {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Array<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    abi_struct!(Old { first: u32 });
    abi_struct!(New { first: u32, second: u64 });

    #[test]
    fn a_shorter_struct_reads_with_zeroes_and_a_longer_one_is_cut() {
        let old = [Old { first: 7, ..Old::default() }, Old { first: 99, ..Old::default() }];
        // SAFETY: `Old` is a prefix of `New`.
        let new = unsafe { New::read_from(old.as_ptr().cast()) };
        assert_eq!((new.first, new.second), (7, 0));

        let mut old = old;
        // SAFETY: as above.
        unsafe { New { first: 1, second: 2, ..New::default() }.write_to(old.as_mut_ptr().cast()) };
        assert_eq!((old[0].struct_size, old[0].first, old[1].first), (8, 1, 99));
    }

    #[test]
    fn garbage_in_the_padding_of_abi_1_0_is_no_part_of_a_value() {
        let mut memory = [u8::MAX; size_of::<crate::RenderPipelineDesc>()];
        memory[..260].fill(0);
        memory[..4].copy_from_slice(&264u32.to_ne_bytes());
        // SAFETY: it is ABI 1.0's descriptor, with zeroes for all its fields.
        let desc: crate::RenderPipelineDesc = unsafe { zero_extended(memory.as_ptr(), 264) };
        assert_eq!(
            format!("{desc:?}"),
            format!("{:?}", crate::RenderPipelineDesc { struct_size: 264, ..Default::default() })
        );
        assert!(desc.trusted.is_empty());

        let mut memory = [u8::MAX; 48];
        memory[..42].fill(0);
        // SAFETY: as above, for an entry.
        let entry: crate::LayoutEntry = unsafe { zero_extended(memory.as_ptr(), 48) };
        assert_eq!(entry, crate::LayoutEntry::default());
    }

    #[test]
    fn an_array_follows_the_stride_of_its_maker() {
        let narrow = [1u32, 2, 3];
        let array = Array::<[u32; 2]> { data: narrow.as_ptr().cast(), len: 3, stride: 4, borrow: PhantomData };
        assert_eq!(array.part(1, 5).iter().collect::<Vec<_>>(), [[2, 0], [3, 0]]);
    }
}
