// The ways to turn a gate into leaves.
#pragma once

#include "network/reduce/gate_shape.hpp"

namespace tallynet::engine {

/// Chooses the form that the method, the goal and the gate's size call for, and writes it.
void write_gate(const GateShape& gate);

/// The leaf that gives a group of twins its prior, unless their only gate has taken it in.
void write_twin_prior(LeafWriter& writer, const TwinGroup& group);

/// Vomlel's BROD form of an observed Sum gate: a hidden variable with a state per rank-one term.
void write_rank_one(const GateShape& gate);

/// For a best explanation, which must sum a gate's noise: tallies the noiseless inputs and moves
/// the noise into the output (Lemma 5.4). False, with nothing written, unless the noise is shared.
bool write_with_noise_in_output(const GateShape& gate);

}  // namespace tallynet::engine
