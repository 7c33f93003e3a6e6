//! Declaring an interface once, for both its callers and its implementers.

use super::{Answer, Error, Result, guard};
use crate::{AnswerSink, ComponentTable, ErrorSink, Growable, Handle, Instance, InterfaceId, Slice, Status, Str};
use std::ptr;

/// Declares an interface that crosses the ABI, as a trait whose methods return [`sdk::Result`](crate::sdk::Result).
///
/// A plugin implements the trait for a [`Component`](crate::sdk::Component), and the program calls it on what
/// `Root::create` returns. Methods take [`Argument`](crate::sdk::Argument)s and give an [`Answer`](crate::sdk::Answer).
/// A panic in one is an error of the call.
///
/// Methods may be added at the end: an older plugin answers `Unsupported` to them. Any other change, also to a struct
/// that is passed, needs a new revision in the id. A call whose arguments differ in kind or size from the plugin's
/// is an error.
///
/// ```
/// use rhi_abi::{Plugin, interface, sdk::{Component, Implementation, Result}};
///
/// interface! {
///     /// Names things.
///     pub trait Namer = "game.namer/1" {
///         /// A name for the `index`th of its kind.
///         fn name(&self, kind: &str, index: u32) -> String;
///     }
/// }
///
/// struct Counter;
///
/// impl Namer for Counter {
///     fn name(&self, kind: &str, index: u32) -> Result<String> {
///         Ok(format!("{kind} {index}"))
///     }
/// }
///
/// impl Component for Counter {
///     const NAME: &str = "counter";
///     const DESCRIPTION: &str = "Numbers things";
///     const INTERFACES: &[Implementation<Self>] = &[Implementation::of::<dyn Namer>()];
///
///     fn create() -> Result<Self> {
///         Ok(Self)
///     }
/// }
///
/// rhi_abi::export_plugin!(Plugin::component::<Counter>(), on_demand: [dyn Namer]);
/// ```
///
/// An argument is borrowed for the call alone, so a method cannot ask for longer, under any name:
///
/// ```compile_fail,E0716
/// rhi_abi::interface! { trait Keeper = "game.keeper/1" { fn keep(&self, text: &'static str); } }
/// ```
///
/// ```compile_fail,E0716
/// type Forever = &'static mut [u32];
/// rhi_abi::interface! { trait Keeper = "game.keeper/1" { fn keep(&self, numbers: Forever); } }
/// ```
///
/// ```
/// rhi_abi::interface! { trait Keeper = "game.keeper/1" { fn keep(&self, text: &str, numbers: &mut [u32]); } }
/// ```
#[macro_export]
macro_rules! interface {
    ($(#[$meta:meta])* $vis:vis trait $name:ident = $id:literal {$(
        $(#[$method_meta:meta])*
        fn $method:ident(&self $(, $argument:ident: $type:ty)* $(,)?) $(-> $answer:ty)?;
    )+}) => {
        $(#[$meta])*
        $vis trait $name: Send + Sync {$(
            $(#[$method_meta])*
            fn $method(&self $(, $argument: $type)*) -> $crate::sdk::Result<$crate::interface!(@answer $($answer)?)>;
        )+}

        const _: () = {
            #[allow(non_camel_case_types)]
            enum RhiSlot { $($method),+ }

            ::core::assert!($crate::InterfaceId::new($id).0 != $crate::RENDER_SYSTEM.0, "this id is not a component's");

            impl $name for $crate::sdk::Remote<dyn $name> {$(
                fn $method(&self $(, $argument: $type)*) -> $crate::sdk::Result<$crate::interface!(@answer $($answer)?)> {
                    // SAFETY: the id fixes the signature of the function in this slot, and `call` has compared shapes.
                    self.call(RhiSlot::$method as usize, stringify!($method), |method, object, answer, error| unsafe {
                        let method = ::core::mem::transmute::<
                            $crate::sdk::Method,
                            $crate::interface!(@signature $($argument)*),
                        >(method);
                        method(object, $($crate::sdk::Argument::into_raw($argument),)* answer, error)
                    })
                }
            )+}

            // SAFETY: the id is a component's, and the shapes are those of the methods above.
            unsafe impl $crate::sdk::Interface for dyn $name {
                const NAME: &'static str = $id;
                const SHAPES: &'static [u64] = &[$($crate::sdk::digest(&[$(<$type as $crate::sdk::Argument>::SHAPE),*])),+];

                fn from_remote(remote: &$crate::sdk::Remote<Self>) -> &Self {
                    remote
                }
            }

            // SAFETY: the table has a function for each method, in order, with the signature that callers give it.
            unsafe impl<T: $name + $crate::sdk::Component> $crate::sdk::ImplementedBy<T> for dyn $name {
                const TABLE: *const $crate::ComponentTable<'static> = {
                    let table: &'static _ = &const {
                        $crate::sdk::Table::new::<T>(<Self as $crate::sdk::Interface>::SHAPES, [$({
                            unsafe extern "C" fn call<T: $name>(
                                object: $crate::Handle,
                                $($argument: <$type as $crate::sdk::Argument>::Raw,)*
                                answer: *const $crate::AnswerSink,
                                error: *const $crate::ErrorSink,
                            ) -> $crate::Status {
                                // SAFETY: the object is a live `T`, and all else is the caller's for this call.
                                unsafe {
                                    $crate::sdk::respond(&*answer, &*error, || {
                                        let (object, _call @ ()) = (&*object.0.cast::<T>(), ());
                                        $name::$method(object $(, <$type as $crate::sdk::Argument>::from_raw($argument, &_call))*)
                                    })
                                }
                            }
                            // SAFETY: callers turn it back before they call it.
                            unsafe {
                                ::core::mem::transmute::<
                                    $crate::interface!(@signature $($argument)*),
                                    $crate::sdk::Method,
                                >(call::<T>)
                            }
                        }),+])
                    };
                    ::core::ptr::from_ref(table).cast()
                };
            }
        };
    };
    (@answer) => { () };
    (@answer $answer:ty) => { $answer };
    (@inferred $argument:ident) => { _ };
    (@signature $($argument:ident)*) => {
        unsafe extern "C" fn(
            $crate::Handle,
            $($crate::interface!(@inferred $argument),)*
            *const $crate::AnswerSink,
            *const $crate::ErrorSink,
        ) -> $crate::Status
    };
}

/// The `dyn` type of a trait that [`interface!`](crate::interface) declared.
///
/// # Safety
/// Only that macro implements this.
pub unsafe trait Interface: 'static {
    /// Its `name/revision`.
    const NAME: &'static str;
    /// The hash of that.
    const ID: InterfaceId = InterfaceId::new(Self::NAME);

    #[doc(hidden)]
    const SHAPES: &'static [u64];

    #[doc(hidden)]
    fn from_remote(remote: &Remote<Self>) -> &Self;
}

/// A function of a table, before it is given its signature.
#[doc(hidden)]
pub type Method = unsafe extern "C" fn();

/// The caller's side of an instance.
#[doc(hidden)]
pub struct Remote<I: ?Sized> {
    instance: Instance,
    interface: std::marker::PhantomData<fn(&I)>,
}

// SAFETY: the ABI lets any thread call an instance at any time.
unsafe impl<I: ?Sized> Send for Remote<I> {}
// SAFETY: as for `Send`.
unsafe impl<I: ?Sized> Sync for Remote<I> {}

impl<I: Interface + ?Sized> Remote<I> {
    /// # Safety
    /// The instance implements `I`, and outlives the result.
    pub unsafe fn new(instance: Instance) -> Self {
        Self { instance, interface: std::marker::PhantomData }
    }

    /// Calls the method in `slot`, if the plugin's table reaches that far.
    pub fn call<K, A: Answer<K>>(
        &self,
        slot: usize,
        name: &str,
        invoke: impl FnOnce(Method, Handle, *const AnswerSink, *const ErrorSink) -> Status,
    ) -> Result<A> {
        unsafe extern "C" fn take_answer<K, A: Answer<K>>(context: Handle, bytes: Slice<'_, u8>) {
            // SAFETY: the context is the answer below, which nothing else uses until the call has returned.
            unsafe { *context.0.cast::<Option<A>>() = A::from_bytes(bytes.get()) };
        }
        unsafe extern "C" fn take_error(context: Handle, text: Str<'_>) {
            // SAFETY: as above, for the message.
            unsafe { &mut *context.0.cast::<String>() }.push_str(text.get());
        }
        let Instance { object, table } = self.instance;
        // SAFETY: this is a component's table: a head, and optional functions up to its size.
        let (shapes, method) = unsafe {
            let head = ComponentTable::read_from(table.cast());
            let count = (head.struct_size as usize).saturating_sub(size_of::<ComponentTable>()) / size_of::<Method>();
            let methods = table.cast::<ComponentTable>().wrapping_add(1).cast::<Option<Method>>();
            (head.shapes.get(), if slot < count { methods.add(slot).read() } else { None })
        };
        if shapes.get(slot).is_some_and(|shape| Some(shape) != I::SHAPES.get(slot)) {
            return Err(Error::unsupported(format_args!(
                "the plugin's `{name}` takes other arguments; a change to {} needs a new revision",
                I::NAME
            )));
        }
        let method = method.ok_or_else(|| {
            Error::unsupported(format_args!("this plugin's {} has no `{name}`; update the plugin", I::NAME))
        })?;
        let (mut answer, mut message) = (A::from_bytes(&[]), String::new());
        let answers = AnswerSink { context: Handle(ptr::from_mut(&mut answer).cast()), write: take_answer::<K, A> };
        let errors = ErrorSink { context: Handle(ptr::from_mut(&mut message).cast()), write: take_error };
        match invoke(method, object, &answers, &errors) {
            Status::Ok => answer
                .ok_or_else(|| Error::failed(format_args!("`{name}` of {} gave an answer of another type", I::NAME))),
            status if message.is_empty() => Err(Error::new(status, status.name())),
            status => Err(Error { status, message }),
        }
    }
}

/// The callee's side of a method.
///
/// # Safety
/// The sinks are those of this call.
#[doc(hidden)]
pub unsafe fn respond<K, A: Answer<K>>(
    answer: &AnswerSink,
    error: &ErrorSink,
    body: impl FnOnce() -> Result<A>,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { guard(error, || body().map(|value| (answer.write)(answer.context, value.as_bytes().into()))) }
}
