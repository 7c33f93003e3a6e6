//! All that a module declares, by id.

use super::{
    Binary, Glsl,
    binary::{Id, Instruction},
    constants::Constant,
    malformed,
    types::Declaration,
};
use crate::{Error, Override, Result, limits};
use naga::{FastHashMap, FastHashSet, FastIndexMap, Span};
use rhi_abi::Stages;
use spirv::{Decoration, ExecutionMode, ExecutionModel, Op, SourceLanguage, StorageClass};

const MAX_BLOCKS: usize = 1 << 14;

/// An id, or a member of the struct with that id.
pub(super) type Target = (Id, Option<u32>);

#[derive(Default)]
pub(super) struct Declarations<'a> {
    pub glsl: Option<&'a Glsl>,
    /// The bytes of each line of that.
    pub lines: Vec<Span>,
    pub is_from_hlsl: bool,
    names: FastHashMap<Target, String>,
    decorations: FastHashMap<(Target, Decoration), u32>,
    pub imports: FastHashMap<Id, String>,
    pub types: FastHashMap<Id, Declaration>,
    /// The types that are 16-bit integers, or vectors of them.
    pub short_integers: FastHashSet<Id>,
    /// Each with its type.
    pub constants: FastHashMap<Id, (Id, Constant)>,
    pub overrides: Vec<Override>,
    pub variables: FastIndexMap<Id, Variable>,
    pub functions: FastHashMap<Id, Function<'a>>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub class: StorageClass,
    /// What it holds.
    pub ty: Id,
    pub init: Option<Id>,
}

#[derive(Default)]
pub(super) struct Function<'a> {
    pub result: Id,
    /// Each with its type.
    pub parameters: Vec<(Id, Id)>,
    pub blocks: FastIndexMap<Id, Vec<Instruction<'a>>>,
}

pub(super) struct Entry {
    pub name: String,
    pub stage: Stages,
    pub function: Id,
    pub interface: Vec<Id>,
    pub modes: Vec<(ExecutionMode, Vec<u32>)>,
}

impl Entry {
    pub fn has_mode(&self, wanted: ExecutionMode) -> bool {
        self.modes.iter().any(|(mode, _)| *mode == wanted)
    }
}

impl<'a> Declarations<'a> {
    pub fn new(binary: &'a Binary, values: &[(u32, u32)]) -> Result<Self> {
        let mut this = Self { glsl: binary.glsl.as_ref(), ..Self::default() };
        let mut start = 0;
        for line in this.glsl.iter().flat_map(|glsl| glsl.text.string.split_inclusive('\n')) {
            this.lines.push(Span::new(start, start + line.trim_end().len() as u32));
            start += line.len() as u32;
        }
        let (mut instructions, mut other_stage) = (binary.instructions(), None);
        while let Some(it) = instructions.next().transpose()? {
            match it.op {
                Op::Function => {
                    this.functions.insert(it.at(1)?, Function::read(it.at(0)?, &mut instructions)?);
                    limits::check_functions_and_types(this.functions.len())?;
                }
                Op::EntryPoint => {
                    let stage = match ExecutionModel::from_u32(it.at(0)?) {
                        Some(ExecutionModel::Vertex) => Stages::VERTEX,
                        Some(ExecutionModel::Fragment) => Stages::FRAGMENT,
                        Some(ExecutionModel::GLCompute) => Stages::COMPUTE,
                        other => {
                            other_stage = other;
                            continue;
                        }
                    };
                    let (name, interface) = it.text(2);
                    this.entries.push(Entry {
                        name,
                        stage,
                        function: it.at(1)?,
                        interface: interface.into(),
                        modes: Vec::new(),
                    });
                }
                _ => this.declare(it, values)?,
            }
        }
        match other_stage {
            _ if !this.entries.is_empty() => Ok(this),
            Some(ExecutionModel::MeshEXT | ExecutionModel::TaskEXT) => {
                Err(Error::only_in_wgsl("a mesh or task shader"))
            }
            Some(stage) => Err(Error::not_portable(format_args!("a {stage:?} shader"))),
            None => Err(malformed("it has no entry point")),
        }
    }

    fn declare(&mut self, it: Instruction, values: &[(u32, u32)]) -> Result<()> {
        match it.op {
            Op::Source => {
                self.is_from_hlsl = [SourceLanguage::HLSL as u32, SourceLanguage::Slang as u32].contains(&it.at(0)?)
            }
            Op::Name => _ = self.names.insert((it.at(0)?, None), it.text(1).0),
            Op::MemberName => _ = self.names.insert((it.at(0)?, Some(it.at(1)?)), it.text(2).0),
            Op::Decorate => self.decorate((it.at(0)?, None), it.from(1)),
            Op::MemberDecorate => self.decorate((it.at(0)?, Some(it.at(1)?)), it.from(2)),
            Op::DecorationGroup => return Err(Error::not_portable("a decoration group")),
            Op::ExtInstImport => _ = self.imports.insert(it.at(0)?, it.text(1).0),
            Op::ExecutionMode | Op::ExecutionModeId => {
                let (function, mode) = (it.at(0)?, ExecutionMode::from_u32(it.at(1)?));
                for entry in self.entries.iter_mut().filter(|entry| entry.function == function) {
                    entry.modes.extend(mode.map(|mode| (mode, it.from(2).into())));
                }
            }
            Op::Variable => {
                let class = StorageClass::from_u32(it.at(2)?).ok_or_else(|| malformed("a storage class is unknown"))?;
                let variable = Variable { class, ty: self.pointee(it.at(0)?)?, init: it.at(3).ok() };
                self.variables.insert(it.at(1)?, variable);
            }
            _ => {
                self.declare_type(it)?;
                self.declare_constant(it, values)?;
            }
        }
        Ok(())
    }

    fn decorate(&mut self, target: Target, operands: &[u32]) {
        if let Some(decoration) = operands.first().and_then(|&number| Decoration::from_u32(number)) {
            self.decorations.insert((target, decoration), operands.get(1).copied().unwrap_or(0));
        }
    }

    /// The first operand of a decoration, or 0 if it has none.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration)).copied()
    }

    pub fn has(&self, target: Target, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    /// The author's name for it, without what compilers add.
    pub fn name(&self, target: Target) -> Option<&str> {
        let name = self.names.get(&target)?;
        let name = ["in.var.", "out.var.", "type."].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        let name = name.split('(').next()?;
        Some(name.strip_suffix(crate::front::glsl::RENAMED).unwrap_or(name)).filter(|name| !name.is_empty())
    }

    /// A variable's name or, if it is a block without one, the block's.
    pub fn variable_name(&self, id: Id) -> String {
        let name = self.name((id, None)).or_else(|| self.name((self.variables.get(&id)?.ty, None)));
        name.map_or_else(|| format!("variable{id}"), String::from)
    }

    /// The global variables of some classes, in the order of the source if that is known.
    pub fn variables_in_order(&self, chosen: impl Fn(Id, StorageClass) -> bool) -> Vec<(Id, Variable)> {
        let all = self.variables.iter().map(|(&id, &variable)| (id, variable));
        let mut all: Vec<_> = all.filter(|(id, variable)| chosen(*id, variable.class)).collect();
        if let Some(Glsl { order, .. }) = self.glsl {
            let places = |name: String| {
                name.split(['.', '[', ']'])
                    .map(|part| (order.get(part).copied(), part.parse::<u32>().ok()))
                    .collect::<Vec<_>>()
            };
            all.sort_by_cached_key(|(id, _)| places(self.variable_name(*id)));
        }
        all
    }

    pub fn function(&self, id: Id) -> Result<&Function<'a>> {
        self.functions.get(&id).ok_or_else(|| malformed(format_args!("%{id} is no function")))
    }
}

impl<'a> Function<'a> {
    fn read(result: Id, instructions: &mut impl Iterator<Item = Result<Instruction<'a>>>) -> Result<Self> {
        let mut this = Self { result, ..Self::default() };
        loop {
            let it = instructions.next().ok_or_else(|| malformed("it is cut short"))??;
            if let (Op::Label | Op::FunctionEnd, Some((_, block))) = (it.op, this.blocks.last_mut()) {
                // Debug information may follow the instruction that ends a block.
                while block.pop_if(|last| matches!(last.op, Op::Line | Op::NoLine | Op::ExtInst)).is_some() {}
            }
            match it.op {
                Op::FunctionEnd => return Ok(this),
                Op::FunctionParameter => this.parameters.push((it.at(1)?, it.at(0)?)),
                Op::Label => _ = this.blocks.insert(it.at(0)?, Vec::new()),
                _ => this.blocks.last_mut().into_iter().for_each(|(_, block)| block.push(it)),
            }
            ensure!(this.blocks.len() <= MAX_BLOCKS, Limit, "a function may have {MAX_BLOCKS} blocks");
        }
    }
}
