//! A driver's interop extension.

use super::{Driver, Object};
use crate::{Error, ErrorKind, Result};
use rhi_abi::{Growable, Handle, InteropTable, NativeTexture, TextureDesc, command::State, sdk::NativeDevice};
use std::{
    ffi::c_void,
    marker::PhantomData,
    panic::{AssertUnwindSafe, catch_unwind},
    ptr, thread,
};

pub(crate) struct Interop<'a, N> {
    driver: &'a Driver,
    object: Handle,
    table: InteropTable,
    native: PhantomData<N>,
}

impl Driver {
    pub fn interop<N: NativeDevice>(&self) -> Result<Interop<'_, N>> {
        let instance = self.query(N::INTEROP);
        self.check_alive()?;
        let instance = instance.ok_or_else(|| self.lacks(&format!("interop with {}", N::API)))?;
        // SAFETY: `NativeDevice` vouches for the kind of table.
        let table = unsafe { InteropTable::read_from(instance.table.cast()) };
        Ok(Interop { driver: self, object: instance.object, table, native: PhantomData })
    }
}

impl<N: NativeDevice> Interop<'_, N> {
    /// Gives what `work` returned, or its panic.
    ///
    /// # Safety
    /// No submission or present is running.
    pub unsafe fn lend<R: Send>(&self, work: impl FnOnce(&N) -> R + Send) -> Result<thread::Result<R>> {
        type Visit<'a> = &'a mut (dyn FnMut(*const c_void) + Send);
        unsafe extern "C" fn visit(context: Handle, native: *const c_void) {
            // SAFETY: the context is the closure below, which nothing else uses until `lend` has returned.
            unsafe { (*context.0.cast::<Visit>())(native) }
        }
        let (mut work, mut outcome) = (Some(work), None);
        let mut run: Visit = &mut |native| {
            // SAFETY: this extension lends an `N`.
            let native = unsafe { N::read_from(native.cast()) };
            outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(|| work(&native))));
        };
        let context = Handle(ptr::from_mut(&mut run).cast());
        // SAFETY: the caller's promise, and the closure may run on any thread.
        self.driver.call(self.table.lend, |lend, error| unsafe { lend(self.object, visit, context, error) })?;
        outcome.ok_or_else(|| Error::new(ErrorKind::Backend, "the backend did not lend its device"))
    }

    /// The texture as it is between lists.
    pub fn describe(&self, texture: &dyn Object, resting: State) -> Result<NativeTexture> {
        let (handle, mut native) = (self.driver.realize(texture)?, NativeTexture::default());
        // SAFETY: the texture is this driver's, and `native` states its size.
        self.driver.call(self.table.describe_texture, |describe, error| unsafe {
            describe(self.object, handle, resting, &mut native, error)
        })?;
        Ok(native)
    }

    /// Gives a new texture the program's own as its native form.
    ///
    /// # Safety
    /// As for [`Device::wrap_texture`](crate::Device::wrap_texture). `desc` and `resting` are those of `texture`.
    pub unsafe fn wrap(
        &self,
        texture: &dyn Object,
        desc: &TextureDesc,
        resting: State,
        native: u64,
        owner: Box<dyn Send>,
    ) -> Result<()> {
        texture.check_on(&self.driver.adapter)?;
        let mut handle = Handle::NULL;
        // SAFETY: the description has been checked, and the caller vouches for the native texture.
        self.driver.call(self.table.wrap_texture, |wrap, error| unsafe {
            wrap(self.object, desc, native, resting, &mut handle, error)
        })?;
        self.driver.adopt(texture, handle, owner);
        Ok(())
    }
}
