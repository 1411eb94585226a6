//! Drops the instructions whose results nothing uses, and the moves that are never made.

use crate::compile::Compiled;
use crate::ir::builder::Builder;
use crate::ir::{Access, Op, ValueId};

pub(super) fn run(_: &Compiled, code: &mut Builder) {
    let function = &mut code.function;
    let (mut is_used, mut insts) =
        (function.values.map(|_| false), std::mem::take(&mut function.insts).into_vec());
    function.results.iter().for_each(|&result| is_used[result] = true);
    let mut is_kept = vec![false; insts.len()];
    for (inst, is_kept) in insts.iter_mut().zip(&mut is_kept).rev() {
        if let Op::Move(it) = &inst.op
            && it.go == ValueId::ZERO
            && it.out_scale().is_none()
        {
            inst.op = Op::Copy { out: it.out, from: ValueId::ZERO };
        }
        *is_kept = !inst.op.is_pure()
            && !matches!(inst.op, Op::Any { .. } | Op::Every { .. } | Op::Sum { .. } | Op::Fold(_));
        if !*is_kept {
            function.accesses(&inst.op, |value, access| *is_kept |= access != Access::Read && is_used[value]);
        }
        if *is_kept {
            function.accesses(&inst.op, |value, access| is_used[value] |= access != Access::Write);
        }
    }
    let mut is_kept = is_kept.into_iter();
    insts.retain(|_| is_kept.next() == Some(true));
    function.insts = insts.into_iter().collect();
}
