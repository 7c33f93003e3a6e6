//! Macros that give a kind of object all that follows from its row in the table of kinds.

/// What every public handle has: a label, and equality by identity.
macro_rules! handle {
    ($name:ident, |$this:ident| $object:expr) => {
        impl $name {
            /// The name that it was given.
            pub fn label(&self) -> &str {
                let $this = self;
                $object.slot.label()
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                let address = |$this: &Self| std::sync::Arc::as_ptr(&$object);
                address(self) == address(other)
            }
        }

        impl Eq for $name {}

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $this = self;
                std::fmt::Display::fmt(&$object.slot, f)
            }
        }
    };
}

/// Declares the kinds. A row has the object's type, the public handle that holds one in an `Arc`, its noun in messages,
/// its `ObjectKind`, and the call that makes it, as in [`calls!`]. A type with such a call has a method `creation`,
/// which gives a visitor the call that makes its like. Calls that make something else follow a `+`.
macro_rules! kinds {
    (|$maker:ident| $(
        $object:ident $(behind $handle:ident)?, $noun:literal as $native:ident
        $(: $opcode:literal $name:ident $arguments:tt => $make:expr)?;
    )* + $($others:tt)*) => {
        calls! {
            /// The calls that make objects.
            enum Creation<'a>: |$maker: &Maker| -> Item;
            $($($opcode $name $arguments => $make?;)?)*
            $($others)*
        }

        $(
            impl Declared for $object {
                fn kind() -> &'static Kind {
                    &Kind { noun: $noun, native: ObjectKind::$native }
                }

                #[inline(always)]
                fn slot(&self) -> &Slot {
                    &self.slot
                }
            }

            impl Mentioned for $object {
                fn number(&self) -> u32 {
                    self.slot.number()
                }

                fn show(&self, f: &mut fmt::Formatter) -> fmt::Result {
                    self.slot.show(f)
                }

                fn define(self: Arc<Self>, _out: &mut Writer) -> Result<()> {
                    $(self.creation(&mut |call| {
                        debug_assert!(matches!(call, Creation::$name { .. }));
                        Record::put(call, self.number(), _out);
                    })?;)?
                    Ok(())
                }
            }

            $(
                handle!($handle, |this| this.0);

                impl Shared for $handle {
                    fn mention(&self) -> Mention {
                        self.0.clone()
                    }
                }
            )?
        )*
    };
}
