//! Objects that plugins provide behind an interface.

use super::{Root, names};
use crate::{Error, ErrorKind, Result, backend::Provider};
use rhi_abi::{
    Growable, Handle, Instance, InstanceTable,
    sdk::{Interface, Remote},
};
use std::{fmt, ops::Deref, path::PathBuf, ptr, sync::Arc};

/// An object of a plugin, seen through the [interface](crate::interface) `I`, whose methods it has.
///
/// A clone or a cast is the same object. Its plugin runs until the last of them is dropped.
pub struct Component<I: Interface + ?Sized> {
    instance: Arc<Remote<I>>,
    owner: Arc<Owner>,
}

struct Owner {
    object: Handle,
    table: InstanceTable,
    provider: Arc<Provider>,
    /// Last, so that plugins stop in their order.
    _root: Root,
}

/// A component that can be created.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentInfo {
    /// The name that creates it.
    pub name: String,
    /// One line for people.
    pub description: String,
    /// Its plugin's file, or `None` if it is linked in.
    pub path: Option<PathBuf>,
}

impl Root {
    /// The components that implement `I`, in the order of loading. Plugins that were waiting for `I` are started.
    pub fn components<I: Interface + ?Sized>(&self) -> Vec<ComponentInfo> {
        let describe = |provider: Arc<Provider>| ComponentInfo {
            name: provider.name.clone(),
            description: provider.description.clone(),
            path: provider.path.clone(),
        };
        self.providers(Some(I::ID)).into_iter().map(describe).collect()
    }

    /// Creates the first component that implements `I`. If there is none, the error is [`ErrorKind::Unavailable`].
    pub fn create<I: Interface + ?Sized>(&self) -> Result<Component<I>> {
        let first = self.providers(Some(I::ID)).into_iter().next();
        self.instantiate(first.ok_or_else(|| self.lacking(format_args!("no plugin provides {}", I::NAME)))?)
    }

    /// Creates the component of that name which implements `I`.
    pub fn create_named<I: Interface + ?Sized>(&self, name: &str) -> Result<Component<I>> {
        let (wanted, providers) = (name.trim().to_lowercase(), self.providers(Some(I::ID)));
        let Some(provider) = providers.iter().find(|provider| provider.name == wanted) else {
            let known: Vec<_> = providers.iter().map(|provider| provider.name.as_str()).collect();
            let hint = names::advice(&wanted, names::nearest(&wanted, known.iter().copied()));
            return Err(self.lacking(format_args!("no plugin provides {name:?}{hint}; {} has {known:?}", I::NAME)));
        };
        self.instantiate(provider.clone())
    }

    /// The cause may be among the plugins that were skipped.
    fn lacking(&self, message: impl fmt::Display) -> Error {
        Error::new(ErrorKind::Unavailable, format_args!("{message}{}", self.skipped_lines()))
    }

    fn instantiate<I: Interface + ?Sized>(&self, provider: Arc<Provider>) -> Result<Component<I>> {
        let failure = |error| Error::new(ErrorKind::Plugin, format_args!("cannot create {:?}: {error}", provider.name));
        if I::ID == rhi_abi::RENDER_SYSTEM {
            return Err(failure(Error::new(ErrorKind::Plugin, "it is a backend, not a component")));
        }
        // SAFETY: a component's factory takes no arguments, and this one makes an `I`. The owner holds the provider
        // until it has destroyed the instance.
        unsafe {
            let instance = provider.create(ptr::null()).map_err(failure)?;
            let table = InstanceTable::read_from(instance.table.cast());
            let owner = Arc::new(Owner { object: instance.object, table, provider, _root: self.clone() });
            Ok(Component { instance: Arc::new(Remote::new(instance)), owner })
        }
    }
}

impl<I: Interface + ?Sized> Component<I> {
    /// The same object through another interface, if it implements that. Call it as `Component::cast(&component)`
    /// where the interface has a method of this name.
    pub fn cast<J: Interface + ?Sized>(&self) -> Option<Component<J>> {
        let Owner { object, table, .. } = *self.owner;
        // SAFETY: the instance is live.
        let instance: Instance = unsafe { table.query?(object, J::ID) };
        // SAFETY: the plugin says that it is a `J`, and the owner keeps it alive.
        let remote = (!instance.table.is_null()).then(|| unsafe { Remote::new(instance) })?;
        Some(Component { instance: Arc::new(remote), owner: self.owner.clone() })
    }
}

impl<I: Interface + ?Sized> Deref for Component<I> {
    type Target = I;

    fn deref(&self) -> &I {
        I::from_remote(&self.instance)
    }
}

impl<I: Interface + ?Sized> Clone for Component<I> {
    fn clone(&self) -> Self {
        Self { instance: self.instance.clone(), owner: self.owner.clone() }
    }
}

impl<I: Interface + ?Sized> fmt::Debug for Component<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "component {:?} of {}", self.owner.provider.name, I::NAME)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: no handle of the instance is left, and its plugin is still running.
        self.table.destroy.inspect(|destroy| unsafe { destroy(self.object) });
    }
}
