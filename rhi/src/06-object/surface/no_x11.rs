//! A web page does not tell its display's rate.

pub(super) unsafe fn refresh_interval(_: rhi_abi::Display, _: u32) -> Option<std::time::Duration> {
    None
}
