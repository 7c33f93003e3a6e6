//! Query sets, and the clock that timestamps read.

use crate::{
    context::{Context, Owned},
    convert,
    device::Device,
    error::During,
};
use ash::vk;
use rhi_abi::{
    QueryKind, QuerySetDesc,
    sdk::{self, Error, Result},
};
use std::sync::Arc;

pub(crate) struct QuerySet {
    pool: Owned<vk::QueryPool>,
    pub kind: QueryKind,
}

impl QuerySet {
    pub fn new(context: &Arc<Context>, desc: &QuerySetDesc) -> Result<Self> {
        use vk::QueryPipelineStatisticFlags as S;
        let mut info =
            vk::QueryPoolCreateInfo::default().query_type(convert::query_type(desc.kind)?).query_count(desc.count);
        if desc.kind == QueryKind::Statistics {
            info.pipeline_statistics = S::VERTEX_SHADER_INVOCATIONS
                | S::CLIPPING_INVOCATIONS
                | S::CLIPPING_PRIMITIVES
                | S::FRAGMENT_SHADER_INVOCATIONS
                | S::COMPUTE_SHADER_INVOCATIONS;
        }
        // SAFETY: the count is not zero, the pool is new when it is reset, and the host destroys it only when unused.
        unsafe {
            let pool = context.own(context.raw.create_query_pool(&info, None).during("vkCreateQueryPool")?);
            context.raw.reset_query_pool(pool.raw(), 0, desc.count);
            Ok(Self { pool: pool.named(desc.label), kind: desc.kind })
        }
    }

    pub fn raw(&self) -> vk::QueryPool {
        self.pool.raw()
    }
}

impl sdk::Clock for Device {
    fn read_clock(&self) -> Result<u64> {
        let clocks = self.context.clocks.as_ref().ok_or_else(|| Error::unsupported("the driver tells no time"))?;
        let info = vk::CalibratedTimestampInfoEXT::default().time_domain(vk::TimeDomainEXT::DEVICE);
        // SAFETY: the extension is enabled only where it has this domain.
        let (ticks, _) = unsafe { clocks.get_calibrated_timestamps(&[info]) }.during("vkGetCalibratedTimestampsEXT")?;
        Ok(ticks[0])
    }
}
