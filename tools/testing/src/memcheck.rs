//! Running under valgrind's memcheck.

/// The arguments with which valgrind exits with 9 after a bad access, a use of uninitialised memory, or a leak.
pub const MEMCHECK: [&str; 6] = [
    "--quiet",
    "--error-exitcode=9",
    "--num-callers=20",
    "--leak-check=full",
    "--show-leak-kinds=definite,indirect",
    "--errors-for-leak-kinds=definite,indirect",
];

/// When this variable is set, a test that also runs on the null backend leaves out the others. Real drivers compile code
/// as they run, which memcheck takes minutes over and finds fault with.
pub const NULL_ONLY: &str = "RHI_TEST_NULL_ONLY";
