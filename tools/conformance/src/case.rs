//! What a case is, and how it ends.

use crate::{Pictures, gpu::Gpu};
use rhi::{ErrorKind, Features};

/// The result of a case, or of a step in one.
pub type Outcome<T = ()> = Result<T, Stop>;

/// Why a case did not pass.
#[derive(Debug)]
pub enum Stop {
    /// The adapter declares that it lacks this.
    Lacks(String),
    /// A call failed.
    Error(rhi::Error),
    /// A result is not the expected one.
    Wrong(String, Option<Box<Pictures>>),
}

impl Stop {
    pub fn wrong(message: impl Into<String>) -> Self {
        Self::Wrong(message.into(), None)
    }

    /// A skip, unless `offered` has all of `needed`.
    pub fn unless_offered(needed: Features, offered: Features) -> Outcome {
        let lacking: Vec<_> = (needed - offered).iter_names().map(|(name, _)| name).collect();
        if lacking.is_empty() { Ok(()) } else { Err(Self::Lacks(lacking.join(" and "))) }
    }

    pub fn lost_the_device(&self) -> bool {
        matches!(self, Self::Error(error) if error.kind() == ErrorKind::DeviceLost)
    }
}

impl From<rhi::Error> for Stop {
    fn from(error: rhi::Error) -> Self {
        Self::Error(error)
    }
}

type Body = dyn Fn(&Gpu) -> Outcome;

pub struct Case {
    pub name: String,
    pub features: Features,
    /// Those of its features that the adapter must have itself.
    pub native: Features,
    /// Those that the host must emulate.
    pub emulated: Features,
    pub body: Box<Body>,
}

impl Case {
    /// Runs it on a device with these features, or skips it if the adapter lacks one. Other opt-in features are off.
    pub fn needs(&mut self, features: Features) -> &mut Self {
        self.features |= features;
        self
    }
}

/// The cases, as their files add them.
#[derive(Default)]
pub struct Cases {
    pub list: Vec<Case>,
    group: String,
    features: Features,
}

impl Cases {
    /// Puts what `add` adds under `group/`. All of it needs `features`.
    pub fn group(&mut self, group: &str, features: Features, add: fn(&mut Self)) {
        (self.group, self.features) = (group.into(), features);
        add(self);
    }

    /// As [`Self::group`], for a feature that the host can emulate: under `group/native/` and `group/emulated/`.
    pub fn group_both_ways(&mut self, group: &str, feature: Features, add: fn(&mut Self)) {
        let (features, first) = (feature | Features::DRAW | Features::COMPUTE, self.list.len());
        self.group(&format!("{group}/native"), features, add);
        let second = self.list.len();
        self.group(&format!("{group}/emulated"), features, add);
        self.list[first..second].iter_mut().for_each(|case| case.native = feature);
        self.list[second..].iter_mut().for_each(|case| case.emulated = case.features);
    }

    pub fn add(&mut self, name: impl AsRef<str>, body: impl Fn(&Gpu) -> Outcome + 'static) -> &mut Case {
        let name = format!("{}/{}", self.group, name.as_ref());
        let (native, emulated) = Default::default();
        self.list.push_mut(Case { name, features: self.features, native, emulated, body: Box::new(body) })
    }
}
