//! The store that [`replicas`](crate::replicas) runs against in this binary. `tests/redis` has the other.

use mcp_core::store::MemoryStore;

pub struct Backend(MemoryStore);

impl Backend {
    pub fn start() -> Self {
        Self(MemoryStore::new())
    }

    pub async fn store(&self) -> MemoryStore {
        self.0.clone()
    }
}
