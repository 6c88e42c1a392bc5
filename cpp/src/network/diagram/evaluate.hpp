// Probabilities from a diagram and the chances of its events.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "network/diagram/bdd.hpp"
#include "support/wide.hpp"

namespace tallynet::diagram {

/// The probabilities that something is false and true. Both are kept, so that neither is ever
/// found by subtraction.
using Chances = std::array<Wide, 2>;

/// Two outputs of a diagram, by their positions.
using OutputPair = std::array<std::uint32_t, 2>;

enum class Passes : std::uint8_t {
  Forward,   ///< `total` and `pairs`.
  Backward,  ///< Also `given`.
  Slopes     ///< Also `slopes`.
};

struct Evaluation {
  Wide total;                  ///< The probability of the first output.
  std::vector<Chances> pairs;  ///< For each pair (f, g): P(not f and g) and P(f and g).
  std::vector<Chances> given;  ///< By event: the total if it does not occur, and if it does.
  std::vector<Wide> slopes;    ///< The difference of those two, exact even where they nearly agree.
};

/// Each event's chances must sum to 1. Runs on doubles and, if one leaves its range, again on Wide.
Evaluation evaluate(const Bdd& bdd, std::span<const Chances> events,
                    std::span<const OutputPair> pairs, Passes passes, Context& context);

/// The most memory that a diagram and its evaluation on doubles take.
double evaluation_bytes(const Bdd& bdd, bool backward, bool pairs);

}  // namespace tallynet::diagram
