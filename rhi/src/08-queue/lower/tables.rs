//! A driver's side of the device's tables: the group in which shaders find the residents.
//!
//! A buffer has a row for each resident. With the backend's arrays that is its index and, for a buffer, its words. Otherwise
//! it says where its [copy](super::copies) is. A resident's row is written before any slot has its number.

use super::{Lowering, copies::Copies, probe, runs::barriers};
use crate::{
    Result,
    backend::{Local, downcast},
    object::{
        BufferObject, Class, Contents, Member, PipelineLayoutObject, Residents, SamplerDesc, TableObject, TextureDesc,
    },
    queue::{Gpu, despite_memory},
};
use parking_lot::{Mutex, MutexGuard};
use rhi_abi::{
    Features, Format, ObjectKind,
    command::{Barrier, Command, SetArrays, SetBindGroup},
};
use std::{
    collections::{BTreeSet, HashMap},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

pub(super) const ROW_BYTES: u64 = 16;
pub(super) const ROWS: u32 = Class::ALL[2].first_row + Class::ALL[2].rows;

pub(in crate::queue) struct Heap {
    pub(super) buffer: Arc<BufferObject>,
    pub(super) group: Arc<Local>,
    /// What the group has from binding 1 on: the first element of each array, or the probe.
    pub(super) firsts: Vec<Member>,
    /// Those that are not zero.
    pub(super) rows: HashMap<u32, [u32; 4]>,
    /// Only if the arrays are emulated.
    pub(super) copies: Option<Copies>,
}

/// The slots of the textures and buffers that have been written, while there are copies that may be of them.
#[derive(Default)]
pub(in crate::queue) struct Written {
    is_wanted: AtomicBool,
    pub(super) slots: Mutex<BTreeSet<u32>>,
}

impl Written {
    #[inline]
    pub fn note(&self, slots: impl Iterator<Item = u32>) {
        if self.is_wanted.load(Relaxed) {
            self.slots.lock().extend(slots);
        }
    }
}

impl Heap {
    pub(super) fn set_row(&mut self, gpu: &Gpu, row: u32, words: [u32; 4]) -> Result<()> {
        gpu.write_buffer(&self.buffer, u64::from(row) * ROW_BYTES, bytemuck::bytes_of(&words))?;
        _ = if words == [0; 4] { self.rows.remove(&row) } else { self.rows.insert(row, words) };
        Ok(())
    }

    /// Has a row stand for a resource, or for none.
    fn place(&mut self, gpu: &Gpu, row: u32, member: Option<&Member>) -> Result<()> {
        if let Some(copies) = &mut self.copies {
            let words = copies.replace(row, member);
            return self.set_row(gpu, row, words);
        }
        let class = Class::of_row(row);
        let (number, element) = (row - class.first_row, member.unwrap_or(&self.firsts[class.binding as usize - 1]));
        let entry = element.entry(class.binding, class.kind, gpu.realize(element.object())?);
        // SAFETY: no slot has the number, nor had it for an incomplete list. `Residents` keeps the resource until the
        // element is replaced, and the heap is locked.
        gpu.patiently(|| unsafe { gpu.driver.set_element(&self.group, number, entry) })?;
        self.set_row(gpu, row, member.map_or([0; 4], |member| [number, (member.range().1 / 4) as u32, 0, 0]))
    }

    fn dismiss_the_gone(&mut self, gpu: &Gpu, residents: &mut Residents) -> Result<()> {
        loop {
            let Some(row) = residents.left.lock().pop() else { return Ok(()) };
            self.place(gpu, row, None).inspect_err(|_| residents.left.lock().push(row))?;
            residents.dismiss(row);
        }
    }
}

impl Gpu {
    /// It is made, with every resident and every table, if there is none. Take it before the turn.
    pub(in crate::queue) fn heap(&self) -> Result<MutexGuard<'_, Option<Heap>>> {
        let (mut heap, store) = (self.heap.lock(), &self.pool.store);
        if heap.is_none() {
            let mut made = self.new_heap()?;
            store.residents.lock().by_row.iter().try_for_each(|(&row, member)| made.place(self, row, Some(member)))?;
            store.registry.live().iter().filter_map(downcast).try_for_each(|table| self.write_numbers(&table))?;
            *heap = Some(made);
        }
        heap.iter_mut().try_for_each(|heap| heap.dismiss_the_gone(self, &mut store.residents.lock()))?;
        Ok(heap)
    }

    /// For a driver that is left, on which nothing runs any more.
    pub fn forget_tables(&self) {
        self.heap.lock().take();
        self.written.is_wanted.store(false, Relaxed);
    }

    /// Frees the resources that no slot holds any more, even if no list uses a table again.
    pub fn tidy_tables(&self) -> Result<()> {
        let store = &self.pool.store;
        let has_any = store.has_tables && store.residents.try_lock().is_some_and(|all| !all.left.lock().is_empty());
        if has_any { despite_memory(self.heap()) } else { Ok(()) }
    }

    fn new_heap(&self) -> Result<Heap> {
        let (maker, is_emulated) = (self.maker(), self.driver.adapter.emulated().contains(Features::BINDLESS));
        let buffer = self.storage("the residents of tables", u64::from(ROWS) * ROW_BYTES)?;
        self.queue().uploads().clear_buffer(&buffer, 0..buffer.size)?;
        let firsts = if is_emulated {
            vec![Member::View(probe::create(self)?)]
        } else {
            let empty = TextureDesc::d2([1, 1], Format::Rgba8Unorm).label("empty slot").contents(Contents::Transient);
            let sampler = maker.create_sampler(&SamplerDesc::nearest().lod([0.0; 2]))?;
            vec![Member::View(maker.create_texture(&empty)?.0.0), Member::Sampler(sampler.0), Member::whole(&buffer)]
        };
        self.patiently(|| self.queue().zero_fresh())?;
        self.written.is_wanted.store(is_emulated, Relaxed);
        let (group, copies) = (self.residents_group(&buffer, &firsts)?, is_emulated.then(Copies::new));
        Ok(Heap { buffer, group, firsts, rows: HashMap::new(), copies })
    }

    pub(super) fn residents_group(&self, buffer: &Arc<BufferObject>, firsts: &[Member]) -> Result<Arc<Local>> {
        let (store, members) = (&self.pool.store, [&[Member::whole(buffer)], firsts].concat());
        let layout = store.residents_layout();
        let handle = self.patiently(|| layout.build_group(&self.driver, "residents", &members))?;
        let made_from = members.iter().map(Member::shared).chain([layout.clone() as _]).collect();
        Ok(self.driver.own(&store.registry, ObjectKind::BindGroup, handle, 0, made_from))
    }

    pub(in crate::queue) fn write_numbers(&self, table: &TableObject) -> Result<()> {
        let first = table.class.first_row;
        let numbers: Vec<_> =
            table.slots.lock().iter().map(|slot| slot.as_ref().map_or(0, |it| it.row - first)).collect();
        self.write_buffer(&table.numbers, 0, bytemuck::cast_slice(&numbers))
    }

    /// The change comes after every earlier submission, and before every later one.
    pub fn set_slot(&self, table: &TableObject, index: u32, member: Option<Member>) -> Result<()> {
        let store = &self.pool.store;
        if member.is_some() && store.residents.lock().is_full(table.class) {
            self.wait_if_possible(self.flush()?)?;
        }
        let mut heap = self.heap()?;
        let admit = |member: Member| {
            let mut residents = store.residents.lock();
            if let Some(known) = residents.find(&member) {
                return Ok(known);
            }
            let resident = residents.admit(table.class, member)?;
            heap.iter_mut()
                .try_for_each(|heap| heap.place(self, resident.row, Some(&resident.member)))
                .map(|()| resident)
        };
        let resident = member.map(admit).transpose()?;
        let number = resident.as_ref().map_or(0, |resident| resident.row - table.class.first_row);
        self.write_buffer(&table.numbers, u64::from(index) * 4, &number.to_ne_bytes())?;
        let old = std::mem::replace(&mut table.slots.lock()[index as usize], resident);
        self.queue().uploads().kept.extend(old.map(|old| old as _));
        Ok(())
    }
}

impl<'a> Lowering<'a> {
    /// Hides the residents that a pass writes, and brings the copies of the others up to date.
    pub(super) fn prepare_tables(&mut self, pass: impl Iterator<Item = Command<'a>>) -> Result<()> {
        let (list, residents) = (self.list, self.gpu.pool.store.residents.lock());
        let mut written: Vec<_> = self.runs.being_written().collect();
        for command in pass {
            if let Command::Barriers(command) = command {
                written.extend(barriers(list, command).iter().filter(|barrier| barrier.after.writes()));
            }
        }
        let mut hidden = Vec::new();
        for barrier in &written {
            let rows = list.slot_of(barrier.object).map_or(&[][..], |slot| residents.rows_of(slot));
            hidden.extend(rows.iter().filter(|row| residents.by_row.get(row).is_some_and(|it| overlaps(it, barrier))));
        }
        hidden.sort_unstable();
        hidden.dedup();
        self.refresh_copies(&residents, &hidden)?;
        self.hide(hidden)
    }

    /// Has these rows read as empty, and no others.
    pub(super) fn hide(&mut self, rows: Vec<u32>) -> Result<()> {
        let Some(heap) = self.heap.as_ref().filter(|_| rows != self.hidden) else { return Ok(()) };
        self.runs.cut();
        let shown = self.hidden.iter().filter_map(|row| Some((row, *heap.rows.get(row)?)));
        for (&row, words) in shown.chain(rows.iter().map(|row| (row, [0; 4]))) {
            let outcome = self.gpu.write_buffer(&heap.buffer, u64::from(row) * ROW_BYTES, bytemuck::bytes_of(&words));
            // A row that stayed hidden would be wrong for good.
            outcome.map_err(|error| self.gpu.driver.lose(&error))?;
        }
        self.hidden = rows;
        Ok(())
    }

    /// Sets the group of the residents, after a pipeline that has it.
    pub(super) fn set_residents(&mut self, layout: &PipelineLayoutObject) {
        let Some(heap) = self.heap.as_ref().filter(|_| layout.residents.is_some()) else { return };
        let (run, index) = (self.runs.current(), layout.groups.len() as u32);
        let group = run.retain(&heap.group);
        if heap.copies.is_some() || !self.gpu.driver.table.commands.has::<SetArrays>() {
            return run.stream.push(SetBindGroup { index, group });
        }
        let element = |&row: &u32| [Class::of_row(row).binding, row - Class::of_row(row).first_row];
        run.stream.push_with(SetArrays { index, group }, &self.hidden.iter().map(element).collect::<Vec<_>>());
    }
}

fn overlaps(member: &Member, Barrier { range: written, .. }: &Barrier) -> bool {
    let Member::View(view) = member else { return true };
    let (own, meet) = (view.range, |a: u32, m: u32, b: u32, n: u32| a < b + n && b < a + m);
    meet(own.first_mip, own.mips, written.first_mip, written.mips)
        && meet(own.first_layer, own.layers, written.first_layer, written.layers)
}
