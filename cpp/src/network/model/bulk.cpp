#include "tallynet/bulk.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <numeric>
#include <utility>

#include "network/model/lower.hpp"
#include "network/model/messages.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

void require(bool holds, const CellNames& names, const char* rule) {
  if (!holds) throw ModelError("the nodes " + in_quotes(names.prefix) + ": " + rule);
}

/// Turns the distribution of a count into that of the count after one more trial, by
/// Pascal's rule, which cannot overflow as factorials do.
void add_trial(std::vector<double>& distribution, double success, double failure) {
  distribution.push_back(0);
  for (std::size_t count = distribution.size() - 1; count > 0; --count) {
    distribution[count] = distribution[count] * failure + distribution[count - 1] * success;
  }
  distribution[0] *= failure;
}

bool is_probability(double value) { return value >= 0 && value <= 1; }

/// Names cells in increasing order. All but the last index is spelt once for each row.
class Namer {
 public:
  Namer(const CellNames& names, std::size_t cells) : names_(names) {
    double size = 1;
    for (const int length : names.shape) size *= std::max(length, 0);
    require(size == static_cast<double>(cells), names, "the shape does not match the cells");
  }

  std::string operator()(std::size_t cell) {
    if (names_.shape.empty()) return names_.prefix;
    if (cell >= row_end_) start_row(cell / names_.shape.back());
    char* const digits = text_.data() + stem_length_;
    return {text_.data(), std::to_chars(digits, digits + kMostDigits, cell - row_start_).ptr};
  }

 private:
  static constexpr std::size_t kMostDigits = 10;

  void start_row(std::size_t row) {
    row_start_ = row * names_.shape.back();
    row_end_ = row_start_ + names_.shape.back();
    text_ = "_";
    for (std::size_t axis = names_.shape.size() - 1; axis-- > 0; row /= names_.shape[axis]) {
      text_.insert(0, "_" + std::to_string(row % names_.shape[axis]));
    }
    text_.insert(0, names_.prefix);
    stem_length_ = text_.size();
    text_.append(kMostDigits, ' ');
  }

  const CellNames& names_;
  std::string text_;
  std::size_t stem_length_ = 0;
  std::size_t row_start_ = 0;
  std::size_t row_end_ = 0;
};

/// The gates of one noise level, each made when first needed.
class CountGates {
 public:
  CountGates(double sensitivity, double specificity) : specificity_(specificity) {
    Gate holder;
    add_binary_input(holder, 2, 1, {1 - sensitivity, sensitivity}, {specificity, 1 - specificity});
    input_ = holder.inputs[0];
  }

  const std::shared_ptr<const Gate>& get(int parents, int leaks) {
    std::shared_ptr<const Gate>& shared = gates_[{parents, leaks}];
    if (shared) return shared;
    Gate gate{GateKind::Count};
    gate.inputs.assign(parents, input_);
    for (int amount = 1; amount <= leaks; ++amount) {
      gate.leak.amounts.push_back(amount);
      add_trial(gate.leak.probabilities, 1 - specificity_, specificity_);
    }
    gate.state_of_total.resize(parents + leaks + 1);
    std::iota(gate.state_of_total.begin(), gate.state_of_total.end(), 0);
    return shared = std::make_shared<const Gate>(std::move(gate));
  }

 private:
  double specificity_;
  std::shared_ptr<const Contribution> input_;
  std::map<std::pair<int, int>, std::shared_ptr<const Gate>> gates_;
};

void check_inputs(const Network& network, const CellNames& names, const CountInputs& inputs) {
  require(is_probability(inputs.sensitivity), names, "the sensitivity must be between 0 and 1");
  require(is_probability(inputs.specificity), names, "the specificity must be between 0 and 1");
  const std::vector<Variable>& variables = network.variables();
  const auto is_source = [&](int source) {
    if (source < 0 || source >= std::ssize(variables)) return source == kOff;
    return variables[source].states.numbered() && variables[source].states.size() == 2;
  };
  require(std::ranges::all_of(inputs.sources, is_source), names,
          "a source is not a variable with states '0' and '1'");
}

}  // namespace

std::vector<int> add_bernoullis(Network& network, const CellNames& names,
                                std::span<const bool> unknown,
                                std::span<const double> probabilities) {
  Namer name_of(names, unknown.size());
  const bool shared = probabilities.size() == 1;
  require(shared || probabilities.size() == unknown.size(), names,
          "give one probability, or one for each cell");
  require(std::ranges::all_of(probabilities, is_probability), names,
          "a probability must be between 0 and 1");
  // Rounded up, so that many small calls take linear time.
  network.reserve(std::bit_ceil(network.variables().size() + std::ranges::count(unknown, true)));
  std::vector<int> variables(unknown.size(), kOff);
  for (std::size_t cell = 0; cell < unknown.size(); ++cell) {
    if (!unknown[cell]) continue;
    const double on = probabilities[shared ? 0 : cell];
    variables[cell] = network.add(Node{name_of(cell), States(2), {}, {1 - on, on}});
  }
  return variables;
}

std::vector<int> add_observed_counts(Network& network, const CellNames& names,
                                     std::span<const int> counts, const CountInputs& inputs) {
  Namer name_of(names, counts.size());
  const std::size_t width = counts.empty() ? 0 : inputs.rows.size() / counts.size();
  require(width * counts.size() == inputs.rows.size(), names, "the inputs do not make equal rows");
  check_inputs(network, names, inputs);
  CountGates gates(inputs.sensitivity, inputs.specificity);
  const auto known = std::ranges::count_if(counts, [](int count) { return count >= 0; });
  network.reserve(std::bit_ceil(network.variables().size() + known));
  std::vector<int> states;
  states.reserve(known);
  std::vector<int> row(width + 1);
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    if (counts[cell] < 0) continue;
    int used = 0;
    int read = 0;
    for (const int index : inputs.rows.subspan(cell * width, width)) {
      if (index == -1) continue;
      require(static_cast<std::size_t>(index) < inputs.sources.size(), names,
              "an input is not among the sources");
      row[used] = inputs.sources[index];
      used += static_cast<int>(row[used] != kOff);
      ++read;
    }
    const int greatest = inputs.specificity == 1 ? used : read;
    if (counts[cell] > greatest) {
      const std::string name = name_of(cell);
      throw ImpossibleEvidence(in_quotes(name) + " can count to " + std::to_string(greatest) +
                                   ", not " + std::to_string(counts[cell]),
                               name);
    }
    if (greatest == 0) continue;
    // One place more than the parents need, for the index that the network appends.
    std::vector<int> parents(row.begin(), row.begin() + used + 1);
    parents.pop_back();
    network.add(Node{name_of(cell),
                     States(greatest + 1),
                     std::move(parents),
                     {},
                     gates.get(used, greatest - used)});
    states.push_back(counts[cell]);
  }
  return states;
}

}  // namespace tallynet
