#include "network/reduce/domains.hpp"

#include <algorithm>
#include <cstddef>

#include "network/reduce/gate_parts.hpp"

namespace tallynet::engine {
namespace {

class Propagation {
 public:
  Propagation(const Structure& structure, const Request& request, const LiveFactors& live,
              Domains& domains)
      : structure_(structure),
        request_(request),
        live_(live),
        domains_(domains),
        supported_(structure.all_states()),
        waiting_(structure.factors.size()),
        slack_(structure.factors.size()) {}

  std::vector<Slack> run() {
    narrow_.reserve(2 * waiting_.size());
    double effort = 0;
    for (int f = 0; f < std::ssize(waiting_); ++f) {
      if (live_.relevant[f] == 0 || is_small_and_positive(structure_.factors[f])) {
        waiting_[f] = kIdle;
        continue;
      }
      enqueue(f);
      effort += kVisitsPerFactor * cost(f);
    }
    // Wide factors wait for the narrow ones, or each struck state would cost a pass over them.
    for (std::size_t narrow = 0, wide = 0; narrow < narrow_.size() || wide < wide_.size();) {
      current_ = narrow < narrow_.size() ? narrow_[narrow++] : wide_[wide++];
      const bool first_visit = waiting_[current_] == kUnseen;
      waiting_[current_] = kSettled;
      effort -= first_visit ? 0 : cost(current_);
      if (!first_visit && effort < 0) continue;
      if (const Gate* gate = live_.gates[current_]) {
        revise_gate(structure_.factors[current_].scope, *gate);
      } else {
        revise_table(structure_.factors[current_]);
      }
    }
    return std::move(slack_);
  }

 private:
  static constexpr double kVisitsPerFactor = 16;
  static constexpr std::size_t kWideScope = 32;
  enum : std::uint8_t { kNew, kIdle, kUnseen, kSettled, kAgain };

  struct OpenVariable {
    int variable;
    std::size_t stride;
    int unsupported;
  };

  [[nodiscard]] double cost(int f) const {
    const FactorView& factor = structure_.factors[f];
    return static_cast<double>(factor.scope.size() + factor.values.size());
  }

  /// A table without zeros rules nothing out. A large one is not scanned for them, since the search
  /// for support stops early on it anyway.
  static bool is_small_and_positive(const FactorView& factor) {
    constexpr std::size_t kSmall = 64;
    return factor.gate == nullptr && factor.values.size() <= kSmall &&
           std::ranges::find(factor.values, 0.0) == factor.values.end();
  }

  void enqueue(int factor) {
    std::uint8_t& waiting = waiting_[factor];
    if (waiting == kUnseen || waiting == kAgain || waiting == kIdle) return;
    waiting = waiting == kNew ? kUnseen : kAgain;
    (structure_.factors[factor].scope.size() > kWideScope ? wide_ : narrow_).push_back(factor);
  }

  template <class Keep>
  void filter(int variable, Keep keep) {
    const int before = domains_.count(variable);
    if (before == 1 || request_.roles[variable] == Role::Observed) return;
    const char* alive = domains_.alive(variable);
    for (int s = 0; s < structure_.states(variable); ++s) {
      if (alive[s] != 0 && !keep(s)) domains_.strike(variable, s);
    }
    if (domains_.count(variable) == before) return;
    if (domains_.count(variable) == 0) structure_.contradiction(current_);
    for (const Mention& mention : structure_.mentions(variable)) {
      if (mention.factor != current_) enqueue(mention.factor);
    }
  }

  char* cleared_support(int variable) {
    char* support = supported_.data() + structure_.first_state(variable);
    std::fill_n(support, structure_.states(variable), 0);
    return support;
  }

  void revise_table(const FactorView& factor) {
    dimensions_.clear();
    const double* values = factor.values.data();
    std::size_t stride = factor.values.size();
    for (const int variable : factor.scope) {
      stride /= structure_.states(variable);
      if (domains_.count(variable) == 1) {
        const char* alive = domains_.alive(variable);
        values += stride * (std::find(alive, alive + structure_.states(variable), 1) - alive);
      } else {
        cleared_support(variable);
        dimensions_.push_back({variable, stride, domains_.count(variable)});
      }
    }
    lacking_ = (std::uint64_t{1} << dimensions_.size()) - 1;
    if (!find_support(0, values, true)) structure_.contradiction(current_);
    for (const OpenVariable& dimension : dimensions_) {
      if (dimension.unsupported == 0) continue;
      const char* support = supported_.data() + structure_.first_state(dimension.variable);
      filter(dimension.variable, [&](int state) { return support[state] != 0; });
    }
  }

  /// A state is supported if some nonzero entry has it. This marks the supported states, and skips
  /// the blocks of the table that could mark nothing new. `wanted` says that an outer state still
  /// lacks support. The depth is at most log2 of the size.
  bool find_support(std::size_t depth, const double* values, bool wanted) {
    if (depth == dimensions_.size()) return *values != 0;
    OpenVariable& dimension = dimensions_[depth];
    const char* alive = domains_.alive(dimension.variable);
    char* support = supported_.data() + structure_.first_state(dimension.variable);
    const bool innermost = depth + 1 == dimensions_.size();
    const int states = structure_.states(dimension.variable);
    bool found = false;
    for (int s = 0; s < states; ++s) {
      const bool wants = (wanted && !found) || support[s] == 0;
      if (alive[s] == 0 || (!wants && (lacking_ >> (depth + 1)) == 0)) continue;
      const double* block = values + s * dimension.stride;
      if (innermost ? *block == 0 : !find_support(depth + 1, block, wants)) continue;
      found = true;
      if (support[s] == 0 && --dimension.unsupported == 0) lacking_ ^= std::uint64_t{1} << depth;
      support[s] = 1;
    }
    return found;
  }

  /// Strikes out the states that the least and the greatest possible totals rule out.
  void revise_gate(std::span<const int> scope, const Gate& gate) {
    const bool sums = gate.combine == Combine::Sum;
    const Bounds leak = amount_bounds(gate.leak, 0);
    std::int64_t least = leak.low;
    std::int64_t most = leak.high;
    int widest = 0;
    bounds_.resize(gate.inputs.size());
    for (std::size_t i = 0; i < gate.inputs.size(); ++i) {
      const Bounds bounds = bounds_[i] = inputs_.over(*gate.inputs[i], domains_.alive(scope[i]));
      widest = std::max(widest, bounds.high - bounds.low);
      least = sums ? least + bounds.low : std::max<std::int64_t>(least, bounds.low);
      most = sums ? most + bounds.high : std::max<std::int64_t>(most, bounds.high);
    }

    const int node = scope.back();
    const Output output(gate, structure_.states(node));
    char* support = cleared_support(node);
    Bounds rows;
    for (int row = output.row(least); row <= output.row(most); ++row) {
      output.for_each_state(row, domains_.alive(node), [&](int state) {
        support[state] = 1;
        rows.widen({row, row});
      });
    }
    if (rows.low > rows.high) structure_.contradiction(current_);
    filter(node, [&](int state) { return support[state] != 0; });

    const std::int64_t lowest = std::max<std::int64_t>(least, rows.low);
    const std::int64_t highest = rows.high == output.last_row() ? most : rows.high;
    const Slack slack =
        slack_[current_] = {highest - least, most - lowest, lowest == highest ? lowest : -1};
    if (!sums) return narrow_max_inputs(scope, gate, leak, lowest, highest);
    if (widest <= std::min(slack.up, slack.down)) return;
    for (std::size_t i = 0; i < gate.inputs.size(); ++i) {
      filter(scope[i], [&](int state) {
        const Bounds own = inputs_.by_state(*gate.inputs[i])[state];
        return own.low - bounds_[i].low <= slack.up && bounds_[i].high - own.high <= slack.down;
      });
    }
  }

  void narrow_max_inputs(std::span<const int> scope, const Gate& gate, Bounds leak,
                         std::int64_t lowest, std::int64_t highest) {
    const auto suffices = [&](Bounds bounds) { return bounds.high >= lowest; };
    const bool one_must =
        !suffices(leak) && std::count_if(bounds_.begin(), bounds_.end(), suffices) == 1;
    for (std::size_t i = 0; i < gate.inputs.size(); ++i) {
      const bool must = one_must && suffices(bounds_[i]);
      filter(scope[i], [&](int state) {
        const Bounds own = amount_bounds(*gate.inputs[i], state);
        return own.low <= highest && (!must || suffices(own));
      });
    }
  }

  const Structure& structure_;
  const Request& request_;
  const LiveFactors& live_;
  Domains& domains_;
  std::vector<char> supported_;
  std::vector<std::uint8_t> waiting_;
  std::vector<Slack> slack_;
  std::vector<int> narrow_;
  std::vector<int> wide_;
  int current_ = -1;
  std::vector<OpenVariable> dimensions_;
  std::uint64_t lacking_ = 0;  ///< A bit for each dimension with an unsupported state.
  std::vector<Bounds> bounds_;
  InputBounds inputs_;
};

}  // namespace

Domains::Domains(const Structure& structure, const Request& request)
    : structure_(structure), alive_(structure.all_states(), 1), counts_(request.roles.size()) {
  for (int v = 0; v < std::ssize(counts_); ++v) {
    counts_[v] = structure.states(v);
    if (request.roles[v] != Role::Fixed) continue;
    char* alive = alive_.data() + structure.first_state(v);
    std::fill_n(alive, counts_[v], 0);
    alive[request.states[v]] = 1;
    counts_[v] = 1;
  }
}

std::vector<Slack> propagate(const Structure& structure, const Request& request,
                             const LiveFactors& live, Domains& domains) {
  return Propagation(structure, request, live, domains).run();
}

}  // namespace tallynet::engine
