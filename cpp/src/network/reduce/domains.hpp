// The states that each variable can still take.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "network/reduce/request.hpp"
#include "network/reduce/structure.hpp"

namespace tallynet::engine {

class Domains {
 public:
  /// All states of each variable, or the observed one.
  Domains(const Structure& structure, const Request& request);

  [[nodiscard]] int count(int variable) const { return counts_[variable]; }
  /// A flag for each state.
  [[nodiscard]] const char* alive(int variable) const {
    return alive_.data() + structure_.first_state(variable);
  }
  void strike(int variable, int state) {
    alive_[structure_.first_state(variable) + state] = 0;
    --counts_[variable];
  }

 private:
  const Structure& structure_;
  std::vector<char> alive_;
  std::vector<int> counts_;
};

/// Inputs of one gate that are known to bring `amount` between them.
struct NestedCounts {
  int factor = -1;
  std::vector<char> covered;  ///< By input.
  std::int64_t amount = 0;

  [[nodiscard]] bool covers(int gate, int input) const {
    return gate == factor && covered[input] != 0;
  }
};

/// The factors that take part in a query.
struct LiveFactors {
  std::vector<char> relevant;
  std::vector<const Gate*> gates;  ///< The declared or detected gate; null for a table.
  NestedCounts nested;
  int known_sums = 0;  ///< How many Sum gates have one state left. Only the rank-one form needs it.
};

/// How far a Sum gate's total may rise above its least, and fall below its greatest.
struct Slack {
  std::int64_t up = 0;
  std::int64_t down = 0;
  std::int64_t only_total = -1;  ///< Set if the evidence allows just one.
};

/// Strikes out the states that some factor rules out, until none does or the effort is spent.
/// Observed variables keep all their states. Returns each gate's slack; throws ImpossibleEvidence.
std::vector<Slack> propagate(const Structure& structure, const Request& request,
                             const LiveFactors& live, Domains& domains);

}  // namespace tallynet::engine
