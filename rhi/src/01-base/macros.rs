//! Shorthand for refusing calls and for declaring descriptors.

/// The error for a broken rule.
macro_rules! invalid {
    ($rule:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::Invalid($crate::Rule::$rule), format_args!($($message)+))
    };
}

/// Refuses the call unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $rule:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(invalid!($rule, $($message)+));
        }
    };
}

/// Refuses the call if a value is above one of the device's limits.
macro_rules! ensure_limit {
    ($limits:expr, $limit:ident, $value:expr, $what:expr) => {
        let (value, limit) = ($value as u64, $limits.$limit);
        ensure!(
            value <= limit,
            Limit,
            "{} is {value}, above `{}` of {limit}; use less, or open the device with higher limits",
            $what,
            stringify!($limit)
        );
    };
}

/// Chained setters for a descriptor's fields.
macro_rules! setters {
    ($($(#[$meta:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$meta])*
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
