//! Changes to a module that keep its meaning. Each front end and each writer lists those that it needs.

pub(crate) mod array_aliases;
pub(crate) mod bounds;
pub(crate) mod continuing;
pub(crate) mod dead_branches;
pub(crate) mod discard;
pub(crate) mod early_exits;
pub(crate) mod endless_loops;
pub(crate) mod fall_through;
pub(crate) mod fixed_view;
pub(crate) mod flat_vectors;
pub(crate) mod held_constants;
pub(crate) mod lanes;
pub(crate) mod lone_fences;
pub(crate) mod long_expressions;
pub(crate) mod loop_counters;
pub(crate) mod named_results;
pub(crate) mod packing;
pub(crate) mod pointer_arguments;
pub(crate) mod ray_calls;
pub(crate) mod ray_queries;
pub(crate) mod shifts;
pub(crate) mod specialise_calls;
pub(crate) mod texel_atomics;
pub(crate) mod transposed_products;
pub(crate) mod widening;
pub(crate) mod zero_workgroup;
