//! A driver's extension for acceleration structures.

use super::{Driver, Local, Registry};
use crate::Result;
use rhi_abi::{Growable, Handle, ObjectKind, RAY_QUERY, RayQueryTable, StructureDesc, StructureInfo};
use std::{ptr, sync::Arc};

#[derive(Clone)]
pub(crate) struct NativeStructure {
    pub object: Arc<Local>,
    pub info: StructureInfo,
}

impl Driver {
    /// With `built`, it makes what that is compacted into, or nothing while its size is not known.
    ///
    /// # Safety
    /// `desc` meets the ABI's contract. `built` was made with it, compacts, and has been given to the queue with its build.
    pub unsafe fn create_structure(
        &self,
        registry: &Arc<Registry>,
        desc: &StructureDesc,
        built: Option<&Local>,
    ) -> Result<Option<NativeStructure>> {
        let extension = self.query(RAY_QUERY).ok_or_else(|| self.lacks("acceleration structures"))?;
        let (device, desc, mut made) = (extension.object, ptr::from_ref(desc).cast(), Handle::NULL);
        let mut info = StructureInfo::default();
        // SAFETY: the extension's id says what its table is, and the caller vouches for the rest.
        unsafe {
            let table = RayQueryTable::read_from(extension.table.cast());
            let describe = table.describe_structure.ok_or_else(|| self.lacks("acceleration structures"))?;
            match built.map(|built| self.realize(built)).transpose()? {
                Some(built) => {
                    self.call(table.create_compacted, |create, error| create(device, built, desc, &mut made, error))
                }
                None => self.call(table.create_structure, |create, error| create(device, desc, &mut made, error)),
            }?;
            if made.is_null() {
                return Ok(None);
            }
            describe(device, made, &mut info);
        }
        let object = self.own(registry, ObjectKind::Structure, made, info.bytes, Vec::new());
        self.checked(());
        self.check_alive().map(|()| Some(NativeStructure { object, info }))
    }
}
