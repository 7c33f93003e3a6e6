//! What the queue lets other threads do meanwhile, what it makes the GPU wait for, and what memory it keeps.

mod adapters;
mod awaiting;
mod locks;
mod memory;
mod mock;
mod writes;
