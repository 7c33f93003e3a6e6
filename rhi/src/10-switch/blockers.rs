//! What keeps a device from moving to an adapter.

use crate::{
    Error, ErrorKind, Result,
    backend::{Adapter, DeviceDesc, Driver, Object, downcast},
    object::TextureObject,
};
use rhi_abi::FormatSupport;
use std::sync::Arc;

const MOST_LISTED: usize = 20;

/// Refuses a move from one adapter to another, with all that the device asked for or uses and the target lacks.
pub(super) fn check(desc: &DeviceDesc, objects: &[Arc<dyn Object>], from: &Driver, to: &Adapter) -> Result<()> {
    let check_object = |object: &Arc<dyn Object>| {
        // A lost driver's wrapped textures are rebuilt as ordinary ones.
        if from.wraps(object.slot()) && from.check_alive().is_ok() {
            let message = format_args!("it wraps a texture of the {} device; drop it first", from.adapter.backend);
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        object.check_on(to)?;
        // A finished list may resolve it.
        match downcast::<TextureObject>(object).filter(|texture| texture.samples > 1) {
            Some(texture) => {
                to.require_format(texture.format, from.adapter.format_support(texture.format) & FormatSupport::RESOLVE)
            }
            None => Ok(()),
        }
    };
    let asked = desc.lack_of(to).map(|lack| format!("the device was opened with {lack}"));
    let used = objects.iter().filter_map(|object| Some(format!("{}: {}", object.slot(), check_object(object).err()?)));
    let mut blockers: Vec<_> = asked.into_iter().chain(used).collect();
    if blockers.is_empty() {
        return Ok(());
    }
    if let Some(unlisted @ 1..) = blockers.len().checked_sub(MOST_LISTED) {
        blockers.truncate(MOST_LISTED);
        blockers.push(format!("and {unlisted} more"));
    }
    let message = format_args!("{} lacks what is in use:\n  {}", to.name, blockers.join("\n  "));
    Err(Error::new(ErrorKind::Unsupported, message))
}
