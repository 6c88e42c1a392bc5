// What a plan is made for: all that the stages read besides the model.
#pragma once

#include <cstdint>
#include <vector>

namespace tallynet::engine {

/// How much of a variable's evidence is known when the plan is made.
enum class Role : std::uint8_t {
  Free,      ///< Unobserved.
  Fixed,     ///< Observed in a state that the plan knows.
  Observed,  ///< Observed in a state that each run gives.
  Soft       ///< Each run gives a state, a likelihood or nothing.
};

/// What a run hands back besides the total.
enum class Answer : std::uint8_t {
  Marginals,   ///< Of each target.
  Joint,       ///< Of the targets together.
  States,      ///< One for each target: the best if the plan maximises, and otherwise drawn.
  Derivatives  ///< By the model's numbers.
};

/// What the stages are to do, and which short cuts they may take.
struct Flags {
  Answer answer = Answer::Marginals;
  bool maximises = false;     ///< Over the targets, with all else summed.
  bool prunes_zeros = true;   ///< The states, totals and products that zeros rule out may go.
  bool finds_gates = true;    ///< A table that spells out a gate may be treated as that gate.
  bool merges_twins = false;  ///< Interchangeable parents may become one binomial number.
  bool uses_tallies = true;   ///< Otherwise a gate is one dense table, as in Vomlel's paper.
  bool approximates = false;  ///< An observed count takes Vomlel's rank-one form.

  /// The tree must be the one that a first query would find, since seeded draws depend on it.
  bool repeatable = false;

  bool operator==(const Flags&) const = default;
};

struct Request {
  Flags flags;
  std::vector<Role> roles;  ///< By variable.
  std::vector<int> states;  ///< By variable; read where the role is Fixed.
  std::vector<int> targets;
  /// False drops the parts that no target depends on, and with them P(evidence).
  bool needs_total = true;

  bool operator==(const Request&) const = default;
};

}  // namespace tallynet::engine
