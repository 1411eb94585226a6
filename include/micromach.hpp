// micromach for C++17: owners that free themselves, and results in place of exceptions. It needs neither
// exceptions nor RTTI. micromach.h is the reference for what each call does.
//
//     auto program = micromach::Program::compile("forge.mm", text);
//     if (!program.ok()) return log(program.error().message);
//     auto world = micromach::World::start(program.value()).value();
//
//     world.step().value();
//     std::int64_t gold = world.get("gold").value();
//
// A call that never allocates in C allocates here only for the message of a failure, or to grow a vector
// that you pass.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef MICROMACH_HPP
#define MICROMACH_HPP

#include "micromach/world.hpp"

#endif
