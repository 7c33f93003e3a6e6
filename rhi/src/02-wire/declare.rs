//! Macros that give a struct or a call its stored and logged forms from one declaration.

/// Implements [`Wire`](super::Wire) for a struct. The order of the fields is part of the capture format.
///
/// A field that a later version of the format has added is written `name [since 2: value]`. The value is what it has in
/// older captures, which is whatever keeps their meaning. An argument in [`calls!`] takes the same.
macro_rules! wire {
    ($type:ty { $($field:ident $([since $version:literal: $older:expr])?),* $(, ..$rest:expr)? $(,)? }) => {
        impl<'a> $crate::wire::Wire<'a> for $type {
            fn put(&self, out: &mut $crate::wire::Writer) {
                $($crate::wire::Wire::put(&self.$field, out);)*
            }

            fn take(input: &mut $crate::wire::Reader<'a>) -> $crate::Result<Self> {
                Ok(Self { $($field: $(if input.version < $version { $older } else)? { input.take()? },)* $(..$rest)? })
            }

            fn show(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("{")?;
                let mut fields = $crate::wire::Fields::new(f);
                $(fields.add(stringify!($field), &self.$field)?;)*
                f.write_str("}")
            }
        }
    };
}

/// As [`wire`], for an enum whose variants have at most one field. Each has its number in the capture format.
macro_rules! wire_enum {
    ($type:ty { $($number:literal $variant:ident $(($field:ident))?),* }) => {
        impl<'a> $crate::wire::Wire<'a> for $type {
            fn put(&self, out: &mut $crate::wire::Writer) {
                match self {
                    $(Self::$variant $(($field))? => {
                        out.bytes.push($number);
                        $($crate::wire::Wire::put($field, out);)?
                    })*
                }
            }

            fn take(input: &mut $crate::wire::Reader<'a>) -> $crate::Result<Self> {
                match input.take::<u8>()? {
                    $($number => {
                        $(let $field = input.take()?;)?
                        Ok(Self::$variant $(($field))?)
                    })*
                    other => Err($crate::wire::corrupt(format_args!("{other} is no {}", stringify!($type)))),
                }
            }

            fn show(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                match self {
                    $(Self::$variant $(($field))? => {
                        f.write_str(stringify!($variant))?;
                        $(write!(f, " {}", std::fmt::from_fn(|f| $crate::wire::Wire::show($field, f)))?;)?
                    })*
                }
                Ok(())
            }
        }
    };
}

/// Implements [`Wire`](super::Wire) for a handle that descriptors own.
macro_rules! wire_owned {
    ($type:ty) => {
        impl $crate::wire::Wire<'_> for $type {
            fn put(&self, out: &mut $crate::wire::Writer) {
                $crate::wire::Wire::put(&self, out);
            }

            fn take(input: &mut $crate::wire::Reader) -> $crate::Result<Self> {
                input.take::<&Self>().cloned()
            }

            fn show(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                $crate::wire::Wire::show(&self, f)
            }
        }
    };
}

/// Declares calls: the opcode, name and arguments of each, and how it is replayed. The closure's head is that of
/// `replay`. A call that is never replayed is only logged.
macro_rules! calls {
    ($(#[$meta:meta])* enum $calls:ident<$a:lifetime>: |$($with:ident: $with_type:ty),*| -> $outcome:ty; $(
        $opcode:literal $name:ident($($argument:ident: $type:ty $([since $version:literal: $older:expr])?),*)
        $(=> $replay:expr)?;
    )*) => {
        $(#[$meta])*
        #[allow(non_camel_case_types, reason = "each is named as its method is")]
        pub(crate) enum $calls<$a> {
            $($name { $($argument: $type),* },)*
        }

        impl<$a> $crate::wire::Call<$a> for $calls<$a> {
            const OPCODES: &'static [u16] = &[$($opcode),*];

            fn opcode(&self) -> u16 {
                match self {
                    $(Self::$name { .. } => $opcode,)*
                }
            }

            fn put_arguments(&self, out: &mut $crate::wire::Writer) {
                match self {
                    $(Self::$name { $($argument),* } => { $($crate::wire::Wire::put($argument, out);)* })*
                }
            }

            fn take_arguments(opcode: u16, input: &mut $crate::wire::Reader<$a>) -> $crate::Result<Option<Self>> {
                Ok(Some(match opcode {
                    $($opcode => Self::$name {
                        $($argument: $(if input.version < $version { $older } else)? { input.take()? }),*
                    },)*
                    _ => return Ok(None),
                }))
            }
        }

        impl<$a> $calls<$a> {
            #[allow(unused_variables, unreachable_code, clippy::unit_arg, clippy::useless_conversion)]
            pub fn replay(self, $($with: $with_type),*) -> $crate::Result<$outcome> {
                match self {
                    $(Self::$name { $($argument),* } => {
                        $(return Ok($replay.into());)?
                        Err($crate::wire::corrupt(concat!(stringify!($name), " is out of place")))
                    })*
                }
            }
        }

        impl std::fmt::Display for $calls<'_> {
            #[allow(unused_mut, unused_variables)]
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                match self {
                    $(Self::$name { $($argument),* } => {
                        f.write_str(concat!(stringify!($name), "("))?;
                        let mut fields = $crate::wire::Fields::new(f);
                        $(fields.add(stringify!($argument), $argument)?;)*
                    })*
                }
                f.write_str(")")
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use crate::wire::{Reader, Record, Table, Writer};

    /// One call and its descriptor, as three releases would declare them.
    #[allow(dead_code)]
    mod first {
        #[derive(Clone)]
        pub struct Desc {
            pub size: u32,
        }
        wire!(Desc { size });
        calls! { enum Calls<'a>: |_unused: ()| -> (); 1 make(descs: Vec<Desc>, label: &'a str); }
    }

    #[allow(dead_code)]
    mod second {
        #[derive(Clone)]
        pub struct Desc {
            pub size: u32,
            pub mips: u32,
        }
        wire!(Desc { size, mips [since 2: 1] });
        calls! { enum Calls<'a>: |_unused: ()| -> (); 1 make(descs: Vec<Desc>, label: &'a str); }
    }

    #[allow(dead_code)]
    mod third {
        #[derive(Clone)]
        pub struct Desc {
            pub size: u32,
            pub mips: u32,
            pub bias: f32,
        }
        wire!(Desc { size, mips [since 2: 1], bias [since 3: 0.5] });
        calls! {
            enum Calls<'a>: |_unused: ()| -> ();
            1 make(descs: Vec<Desc>, label: &'a str, count: u32 [since 3: 9]);
        }
    }

    #[test]
    fn the_latest_declaration_reads_what_each_version_wrote() {
        let mut written = [(); 3].map(|()| Writer::default());
        let descs = vec![first::Desc { size: 4 }, first::Desc { size: 8 }];
        Record::put(&first::Calls::make { descs, label: "a" }, 0, &mut written[0]);
        Record::put(
            &second::Calls::make { descs: vec![second::Desc { size: 4, mips: 3 }], label: "b" },
            0,
            &mut written[1],
        );
        let descs = vec![third::Desc { size: 4, mips: 3, bias: 2.0 }];
        Record::put(&third::Calls::make { descs, label: "c", count: 7 }, 0, &mut written[2]);

        let read = |(version, written): (u32, &Writer)| {
            let table = &Table::new();
            let record = Record::take(&mut Reader { bytes: &written.bytes, table, version }).unwrap();
            record.call::<third::Calls>().unwrap().to_string()
        };
        assert_eq!(
            (1..).zip(&written).map(read).collect::<Vec<_>>(),
            [
                r#"make(descs=[{size=4, mips=1, bias=0.5}, {size=8, mips=1, bias=0.5}], label="a", count=9)"#,
                r#"make(descs=[{size=4, mips=3, bias=0.5}], label="b", count=9)"#,
                r#"make(descs=[{size=4, mips=3, bias=2}], label="c", count=7)"#,
            ]
        );
    }
}
